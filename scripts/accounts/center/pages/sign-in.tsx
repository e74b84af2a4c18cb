import { hasCode, SealfeedError } from "../../../../build/errors.js";
import { formatCount } from "../../../../build/progress.js";
import { withQuery } from "../../../web/shared/address.js";
import { Button, Card, Hint, Notice } from "../../../web/shared/blocks.js";
import { accountNamed, addAccount, checkAccountName } from "../../accounts.js";
import { invitingOrganisation } from "../../organisations.js";
import { checkNewPassword, hashPassword, isPassword } from "../../passwords.js";
import { readPolicy } from "../../policy.js";
import { endSession, newToken, startSession } from "../../sessions.js";
import type { Account } from "../../store/tables.js";
import { countAttempt, countGuess, signUpAttempts } from "../attempts.js";
import { explainRefusal } from "../refusals.js";
import { toOwnPath, URLS } from "../urls.js";
import { type Page, type Redirect, readField, type Visit } from "../visit.js";
import { NameField, PasswordField, PostForm } from "./controls.js";

const SIGN_UP_CLOSED = "Sign-up is closed on this server. Ask its operator for an account.";
const NAME_FIELD = { label: "Name or e-mail address", isUsername: true };

/** By the query's `after`. Without a session there is nowhere to keep a flash message. */
const FAREWELLS = new Map([
  ["signed-out", "You are signed out."],
  ["deleted", "Your account and its keys are deleted."],
]);

/** The hidden fields that sign-in and sign-up pass on, and a notice about the invitation, if there is one. */
async function readPurpose(visit: Visit) {
  const carried = { next: toOwnPath(readField(visit, "next")) ?? "", invitation: readField(visit, "invitation") };
  if (carried.invitation === "") return { carried, notice: null };
  try {
    const { name } = await invitingOrganisation(visit.store, carried.invitation, visit.now);
    return { carried, notice: <Notice>You are invited to join {name}. You need an account to accept.</Notice> };
  } catch (error) {
    if (!hasCode(error, "not_found")) throw error;
    const notice = <Notice tone="warning">{explainRefusal(error).message}</Notice>;
    return { carried: { ...carried, invitation: "" }, notice };
  }
}

export async function signInPage(visit: Visit): Promise<Page | Redirect> {
  if (visit.account && !visit.refusal) return { to: chooseDestination(visit) };
  const { carried, notice } = await readPurpose(visit);
  visit.flash.notice ??= FAREWELLS.get(readField(visit, "after"));
  const { signUpOpen } = await readPolicy(visit.store);
  const body = (
    <>
      {notice}
      <Card>
        <PostForm action={URLS.signIn} hidden={carried}>
          <NameField {...NAME_FIELD} />
          <PasswordField name="password" label="Password" />
          <Button tone="primary">Sign in</Button>
        </PostForm>
      </Card>
      {signUpOpen ? (
        <p>
          New here? <a href={withQuery(URLS.signUp, carried)}>Create a free account</a>.
        </p>
      ) : (
        <p>{SIGN_UP_CLOSED}</p>
      )}
      <Hint>Forgot your password? The operator of this server can reset it.</Hint>
    </>
  );
  return { title: "Sign in", lead: "Manage your API keys and search the feed.", isNarrow: true, body };
}

export async function signUpPage(visit: Visit): Promise<Page | Redirect> {
  if (visit.account && !visit.refusal) return { to: chooseDestination(visit) };
  const { carried, notice } = await readPurpose(visit);
  const { signUpOpen, personal } = await readPolicy(visit.store);
  const lead = `Free, with no card and no approval. A personal key may make ${formatCount(personal.daily)} requests a day.`;
  const offer = (
    <Card>
      <PostForm action={URLS.signUp} hidden={carried}>
        <NameField {...NAME_FIELD} hint="Only for signing in. No mail is ever sent." />
        <PasswordField name="password" label="Password" isNew />
        <Button tone="primary">Create account</Button>
      </PostForm>
    </Card>
  );
  const body = (
    <>
      {notice}
      {signUpOpen ? offer : <Notice tone="warning">{SIGN_UP_CLOSED}</Notice>}
      <p>
        Have an account? <a href={withQuery(URLS.signIn, carried)}>Sign in</a>.
      </p>
    </>
  );
  return { title: "Create an account", lead: signUpOpen && lead, isNarrow: true, body };
}

export async function signIn(visit: Visit): Promise<Redirect> {
  const name = readField(visit, "name");
  const account = await accountNamed(visit.store, name);
  const right = await countGuess(visit, name, () => isPassword(readField(visit, "password"), account?.passwordHash));
  if (!account || !right) throw new SealfeedError("refused", "the name or the password is wrong");
  if (account.disabled) throw new SealfeedError("refused", "this account is disabled; ask the operator of this server");
  return { to: chooseDestination(visit), token: await replaceSession(visit, account) };
}

export async function signUp(visit: Visit): Promise<Redirect> {
  if (!(await readPolicy(visit.store)).signUpOpen) throw new SealfeedError("refused", "sign-up is closed");
  const name = checkAccountName(readField(visit, "name"));
  const password = readField(visit, "password");
  checkNewPassword(password, name);
  await countAttempt(visit.store, signUpAttempts(visit.network), visit.now);
  const account = await addAccount(visit.store, name, await hashPassword(password), visit.now);
  const to = chooseDestination(visit);
  // The public pages show no flash message, so it would wait until the next visit to an account page.
  const flash = to.startsWith(URLS.keys) ? { notice: "Your account is ready." } : undefined;
  return { to, token: await replaceSession(visit, account), flash };
}

export async function signOut(visit: Visit, farewell: "signed-out" | "deleted" = "signed-out"): Promise<Redirect> {
  if (visit.account) await endSession(visit.store, visit.token);
  return { to: `${URLS.signIn}?after=${farewell}`, token: newToken() };
}

/** Always a new token, so that one planted before sign-in is worth nothing. */
export async function replaceSession(visit: Visit, account: Account): Promise<string> {
  if (visit.account) await endSession(visit.store, visit.token);
  return startSession(visit.store, account, visit.now);
}

function chooseDestination(visit: Visit): string {
  const invitation = readField(visit, "invitation");
  return invitation ? withQuery(URLS.join, { invitation }) : (toOwnPath(readField(visit, "next")) ?? URLS.keys);
}
