const HOST_NAME = /^(?=.{4,253}$)(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{0,61}[a-z0-9]$/;

/** The host of a URL or host name, in lower-case ASCII and without `www.`; or null if it is neither. */
export function normaliseDomain(urlOrHost: string): string | null {
  const text = urlOrHost.trim().replaceAll("[.]", ".");
  const address = /^[a-z]+:\/\//i.test(text) ? text.replace(/^[a-z]+/i, "http") : `http://${text}`;
  if (/\s/.test(text) || !URL.canParse(address)) return null;
  const { hostname, username } = new URL(address);
  const host = hostname.replace(/\.$/, "").replace(/^www\d?\.(?=.+\.)/, "");
  return username === "" && HOST_NAME.test(host) ? host : null;
}
