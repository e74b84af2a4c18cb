/** The sources that make a vulnerability's record. An EPSS score or an exploit alone makes none. */
export const RECORD_SOURCES = ["cve", "nvd", "kev"] as const;
export const EXPLOIT_SOURCES = ["exploitdb", "metasploit", "nuclei"] as const;
/** The sources that are keyed and sharded by CVE id, in order of precedence. */
export const VULNERABILITY_SOURCES = [...RECORD_SOURCES, "epss", ...EXPLOIT_SOURCES] as const;

// These too are in order of precedence.
export const ADVISORY_SOURCES = ["csaf", "osv"];
export const LEAK_SOURCES = ["ransomlook", "ransomware-live", "ransomwatch"];
export const BREACH_SOURCES = ["kvkk", "sec", "hibp"];
export const NEWS_SOURCES = ["news"];

/** A name here only stops the warning of an unknown folder. The last three are read by name, in merge/content.ts. */
export const KNOWN_SOURCES = [
  ...VULNERABILITY_SOURCES,
  ...ADVISORY_SOURCES,
  ...LEAK_SOURCES,
  ...BREACH_SOURCES,
  ...NEWS_SOURCES,
  "gang-cves",
  "misp",
  "endoflife",
];

/** A source that only adds facts matters to the gate's level that asks for them. */
export function isGatedOn(source: string, failOn: readonly string[] = []): boolean {
  return failOn.includes(source === "endoflife" ? "eol" : source);
}
