import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { SealfeedError } from "../../../build/errors.js";
import { MINUTE_MS } from "../../../build/limits.js";
import { decrypt, deriveSecret, encrypt, flashSchema, leaveFlash } from "../sessions.js";
import { SUBMISSIONS } from "../store/tables.js";
import { hashToken, matchesHash } from "../tokens.js";
import { countAttempt, formAttempts, strangerAttempts } from "./attempts.js";
import { makeCsrfToken } from "./pages/controls.js";
import { hasSiteHeaders, isCrossSite } from "./site.js";
import { toOwnPath, URLS } from "./urls.js";
import { type Form, type Redirect, readField, type Visit } from "./visit.js";

// A double click sends a form twice, and the browser drops the first answer. Each form that is shown has a random
// `once` field, so the same fields arriving again are that click: it waits for the first and gets the same answer.

const REMEMBERED_MS = MINUTE_MS;
const POLL_MS = 50;
const MAX_POLLS = 300;

const redirectSchema = z.object({ to: z.string(), flash: flashSchema.optional(), token: z.string().optional() });

/**
 * Refuses a form that another site made. A second click on a form that replaced the cookie, such as sign-in, has the
 * old cookie's token: it passes, and this gives the first click's answer.
 */
export async function checkCsrf(request: IncomingMessage, visit: Visit, action: string): Promise<Redirect | undefined> {
  const { fields, token, origin } = visit;
  if (!isCrossSite(request, origin)) {
    if (matchesHash(fields.get("csrf") ?? "", hashToken(makeCsrfToken(token)))) return undefined;
    // An older tab has the token of an earlier cookie. To sign out, the browser's same-origin header is enough.
    if (action === URLS.signOut && hasSiteHeaders(request)) return undefined;
    // Another tab has signed in meanwhile, so all that is left to do is to go on to the shared link.
    const next = toOwnPath(readField(visit, "next"));
    if (visit.account && next) return { to: next };
    const earlier = await findAnswer(visit, action);
    if (earlier?.token && matchesHash(token, hashToken(earlier.token))) return earlier;
  }
  const advice = `open ${origin}${URLS.keys} with cookies allowed, and try again`;
  throw new SealfeedError("refused", `the form is out of date or from another site, so nothing changed; ${advice}`);
}

/** Acts on a form, unless it has an `earlier` answer, and leaves its message for the next page. */
export async function submitForm(visit: Visit, action: string, form: Form, earlier?: Redirect): Promise<Redirect> {
  const redirect = earlier ?? (await act(visit, action, form));
  if (redirect.flash) await leaveFlash(visit.store, redirect.token ?? visit.token, redirect.flash, visit.now);
  return redirect;
}

async function act(visit: Visit, action: string, form: Form): Promise<Redirect> {
  // No limit may keep anyone from signing out, and doing so twice does no harm.
  if (action === URLS.signOut) return form.submit(visit);
  const meters = visit.account ? formAttempts(visit.account.id) : strangerAttempts(visit.network);
  await countAttempt(visit.store, meters, visit.now);
  return submitOnce(visit, action, () => form.submit(visit));
}

/** The stored answer may hold a session or a secret, so its id and its encryption key derive from all of the fields. */
function identify({ fields }: Visit, action: string): { id: string; key: Buffer } | undefined {
  if (!fields.get("once")) return undefined;
  const key = deriveSecret(JSON.stringify([action, ...[...fields].sort()]), "submission");
  return { id: hashToken(key.toString("hex")), key };
}

const readAnswer = (packed: string, key: Buffer): Redirect => redirectSchema.parse(JSON.parse(decrypt(packed, key)));

/** The answer that this very form has just had, if any. */
async function findAnswer(visit: Visit, action: string): Promise<Redirect | undefined> {
  const submission = identify(visit, action);
  const found = submission && (await visit.store.get(SUBMISSIONS, submission.id));
  return submission && found?.answer && found.expiresAt > visit.now
    ? readAnswer(found.answer, submission.key)
    : undefined;
}

/** Does the work, unless it is being done or was just done. A form with no `once`, as from a script, always acts. */
async function submitOnce(visit: Visit, action: string, work: () => Promise<Redirect>): Promise<Redirect> {
  const submission = identify(visit, action);
  if (submission === undefined) return work();
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    const known = await visit.store.get(SUBMISSIONS, submission.id);
    const isTaken = known !== undefined && known.expiresAt > visit.now;
    if (isTaken && known.answer) return readAnswer(known.answer, submission.key);
    if (!isTaken && (await claim(visit, submission.id))) return answer(visit, submission, work);
    await sleep(POLL_MS);
  }
  throw new SealfeedError("unavailable", "this form is still being handled; reload the page to see what came of it");
}

function claim({ store, now }: Visit, id: string): Promise<boolean> {
  return store.transact(async (transaction) => {
    if (((await transaction.get(SUBMISSIONS, id))?.expiresAt ?? 0) > now) return false;
    transaction.put(SUBMISSIONS, id, { answer: null, expiresAt: now + REMEMBERED_MS }, REMEMBERED_MS);
    return true;
  });
}

/** A refusal changed nothing, so it is not remembered. */
async function answer({ store }: Visit, { id, key }: { id: string; key: Buffer }, work: () => Promise<Redirect>) {
  const redirect = await work().catch(async (error: unknown) => {
    await store.transact((transaction) => transaction.delete(SUBMISSIONS, id));
    throw error;
  });
  await store.transact(async (transaction) => {
    const claimed = await transaction.get(SUBMISSIONS, id);
    if (claimed)
      transaction.put(SUBMISSIONS, id, { ...claimed, answer: encrypt(JSON.stringify(redirect), key) }, REMEMBERED_MS);
  });
  return redirect;
}
