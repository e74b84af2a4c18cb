import type { IncomingMessage } from "node:http";
import type { ComponentChildren } from "preact";
import { SealfeedError } from "../../../build/errors.js";
import { accountCaller, type Caller } from "../callers.js";
import { readPolicy } from "../policy.js";
import { type Flash, findSessionAccount, newToken } from "../sessions.js";
import type { Store } from "../store/store.js";
import type { Account } from "../store/tables.js";
import { identifyNetwork, isCrossSite, readCookie, readOrigin, type SiteOptions } from "./site.js";
import { URLS } from "./urls.js";

export interface Center extends SiteOptions {
  store: Store;
  now: () => number;
}

/** One request to the account center, as pages and forms see it. */
export interface Visit {
  store: Store;
  now: number;
  origin: string;
  network: string;
  /** The cookie's token. */
  token: string;
  account: Account | undefined;
  /** The posted form, or the query of a GET. */
  fields: URLSearchParams;
  flash: Flash;
  /** The form that was just refused, which is shown again with what was typed into it. */
  refusal?: { action: string; message: string };
}

export interface MemberVisit extends Visit {
  account: Account;
}

export interface Page {
  title: string;
  /** The paragraph under the heading. */
  lead?: ComponentChildren;
  isNarrow?: boolean;
  /** The navigation entry that the page belongs to. */
  section?: string;
  body: ComponentChildren;
}

/** Where the browser goes after a form, so that reloading never repeats it. */
export interface Redirect {
  to: string;
  flash?: Flash;
  /** Replaces the cookie's token. */
  token?: string;
}

export interface Form {
  submit: (visit: Visit) => Promise<Redirect>;
  /** The page that the form is on. */
  page: (visit: Visit) => Promise<Page | Redirect>;
}

export async function openVisit(center: Center, request: IncomingMessage, fields: URLSearchParams): Promise<Visit> {
  const origin = readOrigin(request, center);
  return {
    store: center.store,
    now: center.now(),
    origin,
    network: identifyNetwork(request, center),
    token: readCookie(request, origin) ?? newToken(),
    account: await findSignedIn(center, request),
    fields,
    flash: {},
  };
}

export async function findSignedIn(center: Center, request: IncomingMessage): Promise<Account | undefined> {
  const token = readCookie(request, readOrigin(request, center));
  return token === undefined ? undefined : findSessionAccount(center.store, token, center.now());
}

/** The signed-in account, for the gate. Throws `missing_key` when there is none. */
export async function identifyByCookie(center: Center, request: IncomingMessage): Promise<Caller> {
  // A link on another site must not spend the visitor's quota.
  const account = isCrossSite(request, readOrigin(request, center)) ? undefined : await findSignedIn(center, request);
  if (!account) throw new SealfeedError("missing_key", `you are not signed in; sign in at ${URLS.keys}`);
  return accountCaller(account, await readPolicy(center.store));
}

export function readField(visit: Visit, name: string): string {
  return visit.fields.get(name) ?? "";
}
