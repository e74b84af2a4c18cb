// What somebody means by the text in the search box.
import { normaliseCveId, RECORD_ID } from "../../../build/records/ids.js";

const DOMAIN = /^(?:[a-z]+:\/\/|[^\s@/]+@)?((?:[\p{L}\p{N}-]+\.)+\p{L}[\p{L}\p{N}-]+)\.?(?:[:/?#]\S*)?$/iu;
const LEGAL_FORM =
  /,?\s+(?:inc|incorporated|corp|corporation|co|llc|llp|plc|ltd|limited|gmbh|ag|s\.?a|s\.?p\.?a|s\.?r\.?l|b\.?v|n\.?v|a\.?ş)\.?$/iu;
const QUERY_SYNTAX = /["*()]|\w[:<>=]\S|(?:^|\s)-\w|\s(?:OR|AND|NOT)\s/;
const FIELD = /(?:^|[\s(-])[a-z_]+(?:[:=]\S|\s*(?:[<>≤≥]|!=))/i;
/** An address of NVD, CVE.org, GitHub, OSV and the like, which ends in a record's id. */
const ID_IN_ADDRESS =
  /^(?:https?:\/\/)?[\w.-]+\/\S*?\b([a-z]{2,10}-(?:\d{2,}|\w{4}(?=-\w{4}-\w{4}\b))[-:][\w:-]*\w)(?:\.html?)?\/?(?:[?#&]\S*)?$/i;

export interface Meaning {
  cve: string | undefined;
  /** It is shaped like an advisory's id. */
  advisory: string | undefined;
  domain: string | undefined;
  /** It may be the name of a vendor, a company or a gang. A legal form such as "Ltd" is left off. */
  name: string | undefined;
  /** It uses fields, such as `cvss>9`, which only vulnerabilities have. */
  hasFields: boolean;
  /** What to look for in each list's text. */
  words: string;
}

export function recognise(typed: string): Meaning {
  const text = typed.trim();
  const id = ID_IN_ADDRESS.exec(text)?.[1] ?? text;
  const cve = normaliseCveId(id) ?? undefined;
  const advisory = !cve && RECORD_ID.test(id) && /^[a-z]+-\S*[-:\d]/i.test(id) ? id : undefined;
  // Reports write example[.]com and hxxps:// so that nobody follows them.
  const domain = DOMAIN.exec(text.replaceAll("[.]", "."))?.[1]
    ?.toLowerCase()
    .replace(/^www\.(?=.+\.)/, "");
  const isPlain = !cve && !domain && !QUERY_SYNTAX.test(text) && !FIELD.test(text) && /[\p{L}\p{N}]/u.test(text);
  const name = isPlain ? text.replace(LEGAL_FORM, "") : undefined;
  const hasFields = !domain && !advisory && FIELD.test(text);
  return { cve, advisory, domain, name, hasFields, words: cve ?? domain ?? name ?? text };
}
