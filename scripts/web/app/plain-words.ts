// Records hold codes. These are the words that the pages show for them; an unknown code is shown as it is.
import type { Cve } from "../../../build/records/schemas.js";
import { capitalised, sentence } from "./format.js";

const table = (rows: Record<string, string>) => new Map(Object.entries(rows));

const SOURCES = table({
  cve: "The CVE List",
  cna: "The CVE's issuer",
  adp: "CISA",
  nvd: "NVD",
  kev: "CISA's exploited list",
  epss: "EPSS",
  exploitdb: "Exploit-DB",
  metasploit: "Metasploit",
  nuclei: "Nuclei",
  reference: "A reference",
  ssvc: "An assessment",
  osv: "OSV",
  csaf: "CSAF advisories",
  endoflife: "endoflife.date",
  hibp: "Have I Been Pwned",
  sec: "SEC filings",
  kvkk: "KVKK (Türkiye)",
  misp: "MISP Galaxy",
  "gang-cves": "Ransomware Vulnerability Matrix",
  ransomlook: "RansomLook",
  "ransomware-live": "Ransomware.live",
  news: "News feeds",
  curated: "This feed's publisher",
  // The NVD passes on CISA's scores under CISA's id as a CVE data publisher.
  "134c704f-9b21-4f2e-91b3-4a467353bcc0": "CISA",
});

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

const WEAKNESSES = table({
  "CWE-20": "Unchecked input",
  "CWE-22": "Path traversal",
  "CWE-59": "Link following",
  "CWE-74": "Injection",
  "CWE-77": "Command injection",
  "CWE-78": "OS command injection",
  "CWE-79": "Cross-site scripting",
  "CWE-89": "SQL injection",
  "CWE-94": "Code injection",
  "CWE-98": "PHP file inclusion",
  "CWE-119": "Memory bounds error",
  "CWE-120": "Buffer overflow",
  "CWE-121": "Stack overflow",
  "CWE-122": "Heap overflow",
  "CWE-125": "Out-of-bounds read",
  "CWE-190": "Integer overflow",
  "CWE-200": "Information exposure",
  "CWE-264": "Permissions and access",
  "CWE-269": "Privilege management",
  "CWE-276": "Wrong default permissions",
  "CWE-284": "Broken access control",
  "CWE-287": "Broken authentication",
  "CWE-288": "Authentication bypass",
  "CWE-295": "Unchecked certificate",
  "CWE-306": "Missing authentication",
  "CWE-352": "Cross-site request forgery",
  "CWE-362": "Race condition",
  "CWE-400": "Resource exhaustion",
  "CWE-401": "Memory leak",
  "CWE-416": "Use after free",
  "CWE-434": "Unrestricted file upload",
  "CWE-476": "Null pointer dereference",
  "CWE-502": "Unsafe deserialisation",
  "CWE-601": "Open redirect",
  "CWE-611": "XML external entities",
  "CWE-639": "Insecure object reference",
  "CWE-770": "Unlimited allocation",
  "CWE-787": "Out-of-bounds write",
  "CWE-798": "Hard-coded credentials",
  "CWE-843": "Type confusion",
  "CWE-862": "Missing authorisation",
  "CWE-863": "Wrong authorisation",
  "CWE-917": "Expression language injection",
  "CWE-918": "Server-side request forgery",
});

/** What an attack takes, by the metrics of CVSS 2, 3 and 4. */
const ATTACK_METRICS = table({
  "AV:N": "works over the network",
  "AV:A": "works from the local network",
  "AV:L": "needs local access",
  "AV:P": "needs physical access",
  "AC:H": "depends on special conditions",
  "AT:P": "depends on special conditions",
  "PR:N": "needs no account",
  "Au:N": "needs no account",
  "PR:L": "needs an ordinary account",
  "Au:S": "needs an account",
  "Au:M": "needs an account",
  "PR:H": "needs a privileged account",
  "UI:N": "needs no action by a user",
  "UI:R": "needs a user to act",
  "UI:P": "needs a user to act",
  "UI:A": "needs a user to act",
});

const RANGE_WORDS: [RegExp, string][] = [
  [/^\*$/, "all versions"],
  [/^>=(\S+) <=(\S+)$/, "$1 to $2"],
  [/^>=(\S+) <(\S+)$/, "from $1, before $2"],
  [/^<=(\S+)$/, "up to $1"],
  [/^<(\S+)$/, "before $1"],
  [/^>=(\S+)$/, "$1 and later"],
];

/** A source, or the party that gave a score: the NVD names those by an e-mail address or a UUID. */
export function nameSource(code: string): string {
  const known = SOURCES.get(code);
  if (known !== undefined) return known;
  if (UUID.test(code)) return "A CVE partner, through the NVD";
  return /^[^\s@]+@([^\s@]+)$/.exec(code)?.[1] ?? code;
}

/** The same, inside a sentence. */
export function mentionSource(code: string): string {
  return nameSource(code).replace(/^(?:The|This|An?) /, (article) => article.toLowerCase());
}

export function nameSeverity(severity: string): string {
  return severity.toUpperCase() === "UNKNOWN" ? "Not rated" : capitalised(severity.toLowerCase());
}

export function nameWeakness(cwe: string): string {
  const name = WEAKNESSES.get(cwe.toUpperCase());
  return name === undefined ? cwe : `${name} (${cwe.toUpperCase()})`;
}

/** Such as "An attack works over the network, needs no account and needs no action by a user." */
export function describeAttack(vector: string): string | undefined {
  const needs = new Set(vector.split("/").flatMap((metric) => ATTACK_METRICS.get(metric) ?? []));
  return needs.size === 0 ? undefined : `An attack ${new Intl.ListFormat("en-GB").format(needs)}.`;
}

/** Why a fix is or is not thought to exist. Where none is known, the basis is what a source says. */
export function describeBasis({ status, basis }: Cve["patch_assessment"]): string {
  if (basis === "curated") return "This feed's publisher says so.";
  const words = (basis ?? "").replace("the CNA", "the CVE's issuer");
  return sentence(status === "none" || status === "unknown" ? words : `this rests on ${words}`);
}

/** One interval of versions: `>=1.0 <=1.4` is "1.0 to 1.4". Text of any other form stays as it is. */
export function describeRange(range: string): string {
  const rule = RANGE_WORDS.find(([form]) => form.test(range));
  return rule ? range.replace(...rule) : range;
}
