/** Every address of the account center. */
export const URLS = {
  keys: "/account",
  createKey: "/account/keys",
  revokeKey: "/account/keys/revoke",
  signIn: "/account/sign-in",
  signUp: "/account/sign-up",
  signOut: "/account/sign-out",
  organisations: "/account/organisations",
  invite: "/account/organisations/invite",
  withdrawInvitations: "/account/organisations/withdraw",
  removeMember: "/account/organisations/remove",
  leaveOrganisation: "/account/organisations/leave",
  deleteOrganisation: "/account/organisations/delete",
  join: "/account/join",
  settings: "/account/settings",
  changePassword: "/account/password",
  deleteAccount: "/account/delete",
  session: "/account/session",
  style: "/account/style.css",
  script: "/account/script.js",
} as const;

const ANY_ORIGIN = "http://own.invalid";
/** The path is sent back in a form, whose size is limited. */
const MAX_PATH_LENGTH = 2000;

/** Against open redirects: the address as a browser would read it, if that is a path on this server. */
export function toOwnPath(text: string): string | undefined {
  if (!text.startsWith("/") || !URL.canParse(text, ANY_ORIGIN)) return undefined;
  const { origin, href } = new URL(text, ANY_ORIGIN);
  const path = href.slice(ANY_ORIGIN.length);
  // `/.//other.example` is read as `//other.example`, which names a host when it is read again.
  return origin === ANY_ORIGIN && /^\/(?!\/)/.test(path) && path.length <= MAX_PATH_LENGTH ? path : undefined;
}
