import * as z from "zod";
import { groupBy } from "../../group.js";
import { isTrackerId } from "../../records/coverage.js";
import { MALWARE_PREFIX } from "../../records/ids.js";
import { MALWARE_CWE } from "../../records/malware.js";
import type { Advisory, Affected, Severity } from "../../records/schemas.js";
import { cleanLine, cleanText, sortedSet } from "../../records/text.js";
import { advisoryTime, cveIdsAmong, makeReferences } from "./advisory.js";
import { scoreVector } from "./cvss.js";
import { affectedOfOsv, osvAffectedSchema } from "./osv-affected.js";
import { affectedOfDistribution, deriveEcosystem } from "./osv-distributions.js";
import { mostSevere, severityOfLabel, severityOfScore } from "./severity.js";

const text = z.string().nullish();
const scores = z.array(z.object({ score: z.string() })).nullish();
const labelled = z.object({ severity: z.unknown().optional(), cwe_ids: z.unknown().optional() }).nullish();

export const osvRecordSchema = z.object({
  id: z.string().trim(),
  modified: z.string(),
  published: text,
  withdrawn: text,
  aliases: z.array(z.string()).nullish(),
  upstream: z.array(z.string()).nullish(),
  related: z.array(z.string()).nullish(),
  summary: text,
  details: text,
  severity: scores,
  affected: z.array(osvAffectedSchema.extend({ severity: scores })).nullish(),
  references: z.array(z.object({ type: text, url: text })).nullish(),
  database_specific: labelled,
});

export type OsvRecord = z.infer<typeof osvRecordSchema>;

/** Who wrote a record, by the start of its id. Their licences ask for the credit. */
const PUBLISHERS = new Map([
  ["GHSA", "GitHub Advisory Database"],
  ["PYSEC", "Python Packaging Advisory Database"],
  ["GO", "Go Vulnerability Database"],
  ["RUSTSEC", "RustSec Advisory Database"],
  ["MAL", "OpenSSF Malicious Packages"],
  ["OSV", "OSS-Fuzz"],
]);

/** The same for distributions. */
const DISTRIBUTORS = new Map(
  Object.entries({
    Debian: ["DEBIAN", "DSA", "DLA", "DTSA"],
    Ubuntu: ["UBUNTU", "USN", "LSN"],
    "Alpine Linux": ["ALPINE"],
    "Red Hat": ["RHSA", "RHBA", "RHEA"],
    AlmaLinux: ["ALSA", "ALBA", "ALEA"],
    "Rocky Linux": ["RLSA", "RLBA", "RLEA", "RXSA"],
    SUSE: ["SUSE", "openSUSE"],
  }).flatMap(([publisher, prefixes]) => prefixes.map((prefix) => [prefix, publisher])),
);

const readPrefix = (id: string): string => id.replace(/-.*/, "");

export const REFERENCE_TAGS = new Map([
  ["ADVISORY", "advisory"],
  ["FIX", "patch"],
  ["REPORT", "issue-tracking"],
  ["PACKAGE", "product"],
]);

/** The database's own rating, in its word. Ubuntu gives it among the scores, and AlmaLinux and Rocky in the title. */
function findRating({ id, summary, severity, database_specific }: OsvRecord): string | undefined {
  // "Important: openssl security update"
  const inTitle = DISTRIBUTORS.has(readPrefix(id)) ? /^\w+(?=: )/.exec(summary ?? "")?.[0] : undefined;
  const words = [database_specific?.severity, inTitle, ...(severity ?? []).map(({ score }) => score)];
  return words.filter((word) => typeof word === "string").find((word) => severityOfLabel(word) !== "UNKNOWN");
}

/** A rating in words leads: the record's, or else its packages' worst. Then comes the worst of its CVSS vectors. */
function readSeverity(record: OsvRecord, affected: Affected[]): Severity {
  // Malware has no score, and running it is as bad as anything that has one.
  if (record.id.startsWith(MALWARE_PREFIX)) return "CRITICAL";
  const rating = findRating(record);
  if (rating !== undefined) return severityOfLabel(rating);
  // In a record that also has upstream's or other distributions' packages, Debian's word is for its own alone.
  const ofPackages = affected.map(({ urgency }) => severityOfLabel(urgency));
  if (ofPackages.length > 0 && !ofPackages.includes("UNKNOWN")) return mostSevere(ofPackages);
  const entries = record.affected ?? [];
  const given = [record, ...entries].flatMap((part) => part.severity ?? []).map(({ score }) => score);
  return mostSevere([
    ...given.map((score) => severityOfScore(scoreVector(score))),
    ...[...given, ...entries.map((entry) => entry.ecosystem_specific?.severity)].map(severityOfLabel),
  ]);
}

/** `related` names other flaws, except that a distribution's announcement with no `upstream` lists its own there. */
function listCves({ id, aliases, upstream, related }: OsvRecord): string[] {
  const isAnnouncement = DISTRIBUTORS.has(readPrefix(id)) && !isTrackerId(id);
  const own = isAnnouncement && !upstream?.length ? related : upstream;
  const ids = [id, ...(aliases ?? []), ...(own ?? [])];
  return cveIdsAmong(ids.map((other) => other.replace(/^(?:DEBIAN|UBUNTU|ALPINE)-(?=CVE-)/, "")));
}

/** Entries that differ only in their ecosystem, as Red Hat's repositories do, become one. It names what its purl hides. */
function joinEcosystems(stated: { entry: Affected; ecosystem: string }[]): Affected[] {
  return [...groupBy(stated, ({ entry }) => JSON.stringify(entry)).values()].map((alike) => {
    const [{ entry }] = alike;
    const ecosystems = sortedSet(alike.flatMap(({ ecosystem }) => cleanLine(ecosystem) || []));
    return ecosystems.every((name) => name === deriveEcosystem(entry.purl)) ? entry : { ...entry, ecosystems };
  });
}

function listVectors(record: OsvRecord): string[] {
  const given = [record, ...(record.affected ?? [])].flatMap((part) => part.severity ?? []);
  return sortedSet(given.map(({ score }) => score.trim())).filter((vector) => scoreVector(vector) !== null);
}

const MALWARE_TITLES = [
  // "Malicious Package in xoc" and "Embedded malware in rc", but not "Malicious package may avoid detection".
  /^(?:embedded )?(?:malware|malicious (?:\w+ )?(?:package|code))(?: in |: )/i,
  /^\S+ (?:is|contains) malware\b/i,
  /\b(?:containing malware|malicious release made)\b/i,
  /\bremoved from crates\.io (?:for|due to) malicious code/i,
];

/** GitHub's database has malware reports of its own. The older ones name no weakness. */
function tellsOfMalware({ id, summary, database_specific }: OsvRecord): boolean {
  if (id.startsWith(MALWARE_PREFIX) || DISTRIBUTORS.has(readPrefix(id))) return false;
  return (
    [database_specific?.cwe_ids].flat().includes(MALWARE_CWE) ||
    MALWARE_TITLES.some((title) => title.test(summary ?? ""))
  );
}

export function advisoryOfOsv(record: OsvRecord): Advisory {
  const links = (record.references ?? []).map(({ type, url }) => ({
    url: url ?? "",
    tag: REFERENCE_TAGS.get(type ?? ""),
  }));
  const cves = listCves(record);
  const announcement = { ...record, rating: cves.length > 1 ? undefined : findRating(record)?.toLowerCase() };
  const affected = joinEcosystems(
    (record.affected ?? []).flatMap((given) => {
      const entries = affectedOfDistribution(given, announcement) ?? [affectedOfOsv(given)];
      return entries.map((entry) => ({ entry, ecosystem: given.package?.ecosystem ?? "" }));
    }),
  );
  const vectors = listVectors(record);
  return {
    id: record.id,
    status: record.withdrawn ? "withdrawn" : "published",
    title: cleanLine(record.summary ?? "") || null,
    summary: cleanText(record.details ?? "") || null,
    publisher: PUBLISHERS.get(readPrefix(record.id)) ?? DISTRIBUTORS.get(readPrefix(record.id)) ?? "OSV",
    severity: readSeverity(record, affected),
    ...(tellsOfMalware(record) && { malicious: true }),
    ...(vectors.length > 0 && { cvss_vectors: vectors }),
    published_at: advisoryTime(record.published) ?? advisoryTime(record.modified),
    modified_at: advisoryTime(record.modified),
    cves,
    aliases: sortedSet((record.aliases ?? []).map(cleanLine).filter((id) => id !== "" && id !== record.id)),
    affected,
    references: makeReferences(links),
    sources: ["osv"],
  };
}
