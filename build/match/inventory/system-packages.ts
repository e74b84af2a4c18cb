import { decodeText } from "../../formats/text.js";
import { type Distro, findDistribution, formatDistro, parseDistro } from "../../records/distributions.js";
import { quote } from "../../records/text.js";
import type { InventoryItem } from "./item.js";
import { type Line, listLines, MAX_LINE_LENGTH, makePackage, refuse, type TextFile } from "./reader.js";

// The lists that dpkg, rpm and apk keep or print.

interface Listed {
  name: string;
  version: string;
  /** The source package, as the qualifier `upstream` has it: `name`, `name@version` or the file of a source RPM. */
  source?: string | undefined;
  place: string;
}

type Entry = Listed | { place: string; problem: string };

const OS_RELEASE_PATHS: [list: RegExp, path: string][] = [
  [/./, "os-release"],
  [/(?:var.lib.dpkg.status|lib.apk.db.installed)$/, "../../../etc/os-release"],
];

function readOsRelease({ name, options }: TextFile): string | undefined {
  const paths = OS_RELEASE_PATHS.filter(([list]) => list.test(name));
  const found = paths.map(([, path]) => options.readBeside?.(name, path)).find(Boolean);
  if (found === undefined) return undefined;
  const release = parseOsRelease(decodeText(found.bytes, found.name));
  return release ?? refuse(found.name, "it lacks ID or VERSION_ID; give --distro", "distro");
}

/** The release that an `os-release` file names, such as `debian-12`. */
export function parseOsRelease(text: string): string | undefined {
  const read = (key: string) => new RegExp(`^\\s*${key}=["']?([^"'\\s]+)`, "m").exec(text)?.[1];
  const [id, version] = [read("ID"), read("VERSION_ID") ?? read("VERSION_CODENAME")];
  return id && version ? `${id}-${version}` : undefined;
}

/** Most distributions have a package that is named and numbered after the release: `rocky-release-9.1`. */
function findReleasePackage(packages: Listed[]): string | undefined {
  const named = packages.flatMap(({ name, version }) => {
    const debian = name === "base-files" && /^(\d+)(?:\.\d+)?\+deb\1u\d+$/.exec(version)?.[1];
    const distribution = /^(.+)-release(?:-server)?$/.exec(name)?.[1]?.toLowerCase() ?? "";
    if (debian) return `debian-${debian}`;
    const release = /^(?:\d+:)?(\d\d?(?:\.\d+)*)-/.exec(version)?.[1];
    return release && findDistribution(parseDistro(distribution).name) ? `${distribution}-${release}` : [];
  });
  return new Set(named.map((text) => formatDistro(parseDistro(text)))).size === 1 ? named[0] : undefined;
}

function chooseDistro(file: TextFile, type: string, packages: Listed[]): Distro {
  const example = { deb: "debian-12", rpm: "rocky-9" }[type] ?? "alpine-3.20";
  const advice = `give it, such as --distro ${example}, or copy the system's /etc/os-release beside the file`;
  const given = file.options.distro ?? readOsRelease(file) ?? findReleasePackage(packages);
  if (given === undefined)
    refuse(file.name, `a package list does not say which release it is from; ${advice}`, "distro");
  const distro = parseDistro(given);
  const distribution = findDistribution(distro.name);
  if (distribution && distribution.type !== type) {
    refuse(file.name, `this lists ${type} packages, which ${quote(given)} does not have; ${advice}`, "distro");
  }
  if (distribution?.numbers && distro.release === undefined)
    refuse(file.name, `${quote(given)} names no release; ${advice}`, "distro");
  return distro;
}

function makeItems(file: TextFile, type: string, entries: Entry[]): InventoryItem[] {
  const distro = chooseDistro(
    file,
    type,
    entries.filter((entry) => "name" in entry),
  );
  return entries.map((entry) => {
    if ("problem" in entry) return entry;
    const { name, version, source, place } = entry;
    const { purl } = makePackage(type, `${distro.name}/${name}`, version, place);
    const upstream = source ? `&upstream=${encodeURIComponent(source.toWellFormed())}` : "";
    return { purl: `${purl}?distro=${formatDistro(distro)}${upstream}`, place };
  });
}

/** The blocks of `Key: value` lines between empty ones. */
function listStanzas({ name, text }: TextFile, firstKey: string): { fields: Map<string, string>; place: string }[] {
  const stanzas: ReturnType<typeof listStanzas> = [];
  let fields: Map<string, string> | undefined;
  for (const [index, line] of text.split("\n").entries()) {
    const [, key, value = ""] = /^([\w-]+):(.*)/.exec(line.slice(0, MAX_LINE_LENGTH)) ?? [];
    if (line.trim() === "" || (key === firstKey && fields?.has(key))) fields = undefined;
    if (key === undefined) continue;
    if (fields === undefined) {
      fields = new Map();
      stanzas.push({ fields, place: `${name}:${index + 1}` });
    }
    fields.set(key, value.trim());
  }
  return stanzas;
}

/** dpkg writes `util-linux (2.38.1-5)` where the source's version is not the package's. */
const readDpkgSource = (source: string): string => source.replace(/\s+\(?([^\s()]+)\)?$/, "@$1");

export function readDpkgStatus(file: TextFile): InventoryItem[] {
  const entries = listStanzas(file, "Package").flatMap(({ fields, place }): Entry[] => {
    if (/ (?:not-installed|config-files)$/.test(fields.get("Status") ?? "")) return [];
    const [name, version] = [fields.get("Package"), fields.get("Version")];
    if (!name || !version) return [{ place, problem: "this entry lacks its Package or Version" }];
    return [{ name, version, source: readDpkgSource(fields.get("Source") || name), place }];
  });
  return makeItems(file, "deb", entries);
}

export function readApkDatabase(file: TextFile): InventoryItem[] {
  const entries = listStanzas(file, "P").map(({ fields, place }): Entry => {
    const [name, version] = [fields.get("P"), fields.get("V")];
    if (!name || !version) return { place, problem: "this entry lacks its name (P:) or version (V:)" };
    return { name, version, source: fields.get("o") || name, place };
  });
  return makeItems(file, "apk", entries);
}

const listPrinted = (file: TextFile): Line[] => listLines(file).filter(({ text }) => !/^\s*#/.test(text));

/** A name, perhaps with its architecture; a version; and perhaps the source package with its version. */
export const DPKG_LINE =
  /^\s*([a-z\d][a-z\d+.-]+)(?::[a-z\d-]+)?[ \t]+(\d[\w.+~:-]*)(?:[ \t]+([a-z\d][a-z\d+.-]+(?:[ \t]+\(?\d[\w.+~:-]*\)?)?))?$/;

export function readDpkgList(file: TextFile): InventoryItem[] {
  const isTabbed = /\t$/m.test(file.text);
  const entries = listPrinted(file).flatMap(({ text, place }): Entry[] => {
    // dpkg prints no version for a package that it knows of but has not installed.
    if (/^[a-z\d][a-z\d+.:-]+$/.test(text) && isTabbed) return [];
    const [, name, version, source] = DPKG_LINE.exec(text) ?? [];
    if (!name || !version) return [{ place, problem: `${quote(text)} is not a package's name and version` }];
    const isSource = source !== undefined && !ARCHITECTURE.test(`.${source}`);
    return [{ name, version, source: isSource ? readDpkgSource(source) : undefined, place }];
  });
  return makeItems(file, "deb", entries);
}

const ARCHITECTURE =
  /\.(?:noarch|all|x86_64(?:_v\d)?|amd64|i[3-6]86|aarch64|arm(?:64|hf|el|v\d\w*)|ppc(?:64(?:le|el)?)?|s390x?|riscv64|\(none\))$/;
/** NAME-[EPOCH:]VERSION-RELEASE[.ARCH], and perhaps the source RPM. */
export const RPM_LINE =
  /^\s*([\w+][\w+.-]*)-((?:\d+:|\(none\):)?\w[\w.+~^]*-\w[\w.+~^()]*)(?:\s+(\S+\.rpm|\(none\)))?$/;

export function readRpmList(file: TextFile): InventoryItem[] {
  const entries = listPrinted(file).flatMap(({ text, place }): Entry[] => {
    const [, name, build, source] = RPM_LINE.exec(text) ?? [];
    if (!name || !build) return [{ place, problem: `${quote(text)} is not a package such as bash-5.1.8-6.el9.x86_64` }];
    // rpm lists the keys that it trusts as if they were packages.
    if (name === "gpg-pubkey") return [];
    const version = build.replace(ARCHITECTURE, "").replace("(none):", "0:");
    return [{ name, version, source: source?.endsWith(".rpm") ? source : undefined, place }];
  });
  return makeItems(file, "rpm", entries);
}
