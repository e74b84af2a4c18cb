import * as z from "zod";
import {
  DISTRIBUTIONS,
  type Distribution,
  findDistribution,
  formatRelease,
  parseDistro,
  readPurlDistro,
} from "../../records/distributions.js";
import { makePurl, parsePurl } from "../../records/packages.js";
import type { Affected } from "../../records/schemas.js";
import { cleanLine, sortedSet } from "../../records/text.js";
import { affectedOfOsv, ECOSYSTEMS, type OsvAffected } from "./osv-affected.js";

// What is particular to the OSV records of Linux distributions, and the setting that chooses among them.

interface Announcement {
  id: string;
  summary?: string | null | undefined;
  /** The distribution's word for the flaw, if the record is about one alone. */
  rating: string | undefined;
}

/** Ubuntu writes `{binary_name, binary_version}`, or earlier did as SUSE does: `{NAME: VERSION}`. */
const binariesSchema = z.array(z.record(z.string(), z.string())).catch([]);
const DEBUG_PACKAGE = /-(?:dbg|dbgsym|udeb|debuginfo|debugsource)$/;

function listBinaries({ ecosystem_specific, package: source }: OsvAffected): string[] {
  const listed = binariesSchema.parse(ecosystem_specific?.binaries ?? []);
  const names = listed.flatMap((binary) => binary.binary_name ?? Object.keys(binary)).map(cleanLine);
  return sortedSet(names.filter((name) => name !== source?.name && !DEBUG_PACKAGE.test(name)));
}

function nameDistro({ name, readEcosystem }: Distribution, rest: string, { id }: Announcement): string | undefined {
  if (rest === "") return undefined;
  // Rocky files the builds of its special interest groups under the plain release.
  const stream = id.startsWith("RXSA-") ? "-sig" : "";
  return `${name}-${readEcosystem?.(rest) ?? rest.replace(/^v/, "")}${stream}`;
}

function readRemarks(entry: OsvAffected, fixes: string[], { summary, rating }: Announcement): Partial<Affected> {
  // Only the title names the module: "Important: nodejs:18 security update".
  const module = fixes.some((fix) => fix.includes(".module")) && /[\w.-]+:\w[\w.]*/.exec(summary ?? "")?.[0];
  const urgency = entry.ecosystem_specific?.urgency ?? entry.ecosystem_specific?.ubuntu_priority ?? rating;
  const isRated = typeof urgency === "string" && urgency !== "not yet assigned";
  return { ...(module && { module }), ...(isRated && { urgency: cleanLine(urgency) }) };
}

/** Undefined if the entry is not a distribution's. */
export function affectedOfDistribution(entry: OsvAffected, record: Announcement): Affected[] | undefined {
  const [ecosystem, ...rest] = entry.package?.ecosystem?.split(":") ?? [];
  const distribution = DISTRIBUTIONS.find((row) => row.ecosystem === ecosystem);
  const source = entry.package?.name;
  if (distribution === undefined || !source) return undefined;
  const distro = nameDistro(distribution, rest.join(":"), record);
  const toPurl = (name: string) => makePurl(distribution.type, `${distribution.name}/${name}`, distro);
  // `versions` only counts out the ranges, often by the hundred.
  const hasRanges = entry.ranges?.some(({ type }) => type !== "GIT");
  const plain = affectedOfOsv(hasRanges ? { ...entry, versions: [] } : entry, toPurl(source));
  const stated = { ...plain, ...readRemarks(entry, plain.fixed_in ?? [], record) };
  const binaries = listBinaries(entry);
  // `rpm -qa` names no sources, so SUSE's binaries get entries of their own, as Red Hat's have.
  if (!distribution.namesSources)
    return [stated, ...binaries.map((name) => ({ ...stated, product: name, purl: toPurl(name) }))];
  // Each of Ubuntu's many kernels has dozens, which would make up most of a release.
  return [binaries.length === 0 || /^linux(?:-|$)/.test(source) ? stated : { ...stated, binaries }];
}

/** How OSV writes a release, for the distributions where a purl tells enough. */
const RELEASE_SPELLINGS: Record<string, (release: string) => string> = {
  debian: (release) => release,
  almalinux: (release) => release,
  rocky: (release) => release,
  alpine: (release) => `v${release}`,
  ubuntu: (release) => (/[02468]\.04$/.test(release) ? `${release}:LTS` : release),
};

/** The OSV ecosystem that a purl implies, such as `npm` or `Debian:12`. With no release, it stands for them all. */
export function deriveEcosystem(purl: string | null): string | undefined {
  const distro = readPurlDistro(purl);
  if (distro === undefined) return [...ECOSYSTEMS].find(([, type]) => type === parsePurl(purl ?? "")?.type)?.[0];
  const ecosystem = findDistribution(distro.name)?.ecosystem;
  const release = distro.release && RELEASE_SPELLINGS[distro.name]?.(distro.release);
  return release ? `${ecosystem}:${release}` : ecosystem;
}

function isChoice(text: string): boolean {
  const { name, release, stream } = parseDistro(text);
  return findDistribution(name) !== undefined && (release !== undefined || stream === undefined);
}

export const distributionsSetting = z
  .array(
    z.string().refine(isChoice, {
      error: `give a release such as debian-12, or one of ${DISTRIBUTIONS.map(({ name }) => name).join(", ")}`,
    }),
  )
  .default([])
  .describe("Linux releases, such as debian-12 or ubuntu-24.04; a bare name takes them all. Check each one's terms");

export const findEcosystem = (choice: string): string =>
  findDistribution(parseDistro(choice).name)?.ecosystem ?? choice;

/** The releases to keep of an ecosystem. None means all. */
export function listReleases(ecosystem: string, choices: string[]): string[] {
  const chosen = choices.filter((choice) => findEcosystem(choice) === ecosystem).map((choice) => parseDistro(choice));
  return chosen.every(({ release }) => release !== undefined) ? sortedSet(chosen.map(formatRelease)) : [];
}

export function isKept({ purl }: Affected, choices: string[]): boolean {
  const distro = choices.length > 0 ? readPurlDistro(purl) : undefined;
  if (distro?.release === undefined) return true;
  const releases = listReleases(findEcosystem(distro.name), choices);
  return releases.length === 0 || releases.includes(formatRelease(distro));
}
