import type { Distro } from "../../records/distributions.js";
import type { AskedName } from "../../records/name-question.js";

/** One piece of software in any version, with the names under which records may know it. */
export interface Software extends ResolvedName {
  packages: string[];
  /** What an SBOM describes, with no vendor. It is most often its maker's own program, so an "app" is hardly a package. */
  isBareSubject?: boolean;
  /** Set for a package of a Linux distribution. */
  system?: DistroPackage;
  /** For an item that has no such purl, the release that its version shows. */
  builtFor?: Distro | undefined;
}

/** The names under which records are searched for what an inventory lists. */
export interface ResolvedName {
  names: AskedName[];
  /** Names that may find it under some other vendor, and may find another product. */
  namesakes: AskedName[];
  /** The name that was taken, where it is not the inventory's own. */
  takenAs: string | null;
  /** The name that was taken may well be another product's. */
  isUnsure?: boolean | undefined;
  /** The source of a pattern for products that these names find, and that are not this one. */
  excluded: string | null;
}

/** The source packages that a binary's name suggests, as `openssl-libs` does `openssl`. Records must confirm one. */
export interface SourceGuess {
  binary: string;
  /** The first two numbers of its version. */
  line: string;
  packages: string[];
}

/** The release that a distribution's package belongs to. */
export interface DistroPackage {
  distro: Distro;
  /** The feed has this release's own advisories. */
  isCovered: boolean;
  /** Set where advisories name only sources, and the inventory does not. */
  guess: SourceGuess | undefined;
}
