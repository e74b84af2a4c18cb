import type { AskedName } from "../../records/name-question.js";
import { nameKey, vendorKey } from "../../records/names.js";
import { findConvention } from "../conventions/table.js";
import { isShortName } from "./name-match.js";
import type { ResolvedName } from "./software.js";

// Inventories name what is installed: "Microsoft SQL Server 2019 Standard (64-bit)". Records name the product.

/** How many records answer to a name. */
export type CountRecords = (name: AskedName) => number;

/** A name with fewer records may be a rare spelling, which would hide the usual one's. */
const MIN_RECORDS = 5;

const anyOf = (list: string): string => list.trim().split(/,\s+/).join("|");

const ARCHITECTURES = anyOf("x64, x86[-_]64, x86, amd64, arm64, aarch64, i[36]86, win32, win64, (?:32|64)[- ]?bit");
const LANGUAGES = anyOf(`
  mui, enu, (?:en|de|fr|es|it|pt|nl|tr|pl|ru|ja|ko|zh|sv|cs|da|fi|nb)-[a-z]{2}, english, german, deutsch, french,
  français, spanish, español, italian, italiano, portuguese, dutch, turkish, türkçe, polish, russian, japanese, chinese
`);
const UPDATE_LEVELS = anyOf("cu, sp, u, update, cumulative update, service pack, hotfix, patch, build");
const EDITIONS = anyOf(`
  standard, std, enterprise, professional, pro, plus, data ?center, home, education, essentials, business, premium,
  ultimate, community, express, enhanced, developer, advanced, basic, core, free, lite, evaluation, lts[bc]?, ce, ee, edition
`);
const DECORATIONS = [
  `(?:${ARCHITECTURES})(?: edition)?`,
  LANGUAGES,
  `(?:${UPDATE_LEVELS}) ?\\d+[a-z]?`,
  String.raw`(?:version |release |v)?\d+(?:\.\d+)+\S*`,
  "(?:virtual )?appliance$",
];

const PARENTHESES = /(?<=\S) ?\([^()]*\)/g;
/** What never makes another product of a name. Each stands after the name's first word. */
const DECORATION = new RegExp(`(?<=\\S)(?: -|,)? (?:${DECORATIONS.join("|")})(?= |$)`, "gi");
/** What follows a full version is a part of the product: "ASP.NET Core 6.0.16 - Shared Framework". */
const AFTER_VERSION = /(?<=\S v?\d+(?:\.\d+){2,3}) .*/i;
/** An edition may be a product of its own, as Elementor Pro is. */
const EDITION = new RegExp(`(?<=\\S) (?:[a-z]+ edition|${EDITIONS})(?= |$)`, "gi");
/** A last word with a digit: the model in "FortiGate-100F", or the major version in "PostgreSQL 15". */
const MODEL = /(?<=\S)(?: \S*\d\S*|-(?:\d|vm)\S*)(?: series)?$/i;

/** A name without its architecture, language, update and version, and what follows that. */
export function dropDecorations(name: string): string {
  return name.replace(PARENTHESES, "").replace(AFTER_VERSION, "").replace(DECORATION, "");
}

export const isEditionWord = (word: string): boolean => `_ ${word}`.replace(EDITION, "") === "_";

/** Ever shorter names for a product, each without another model number. */
function* dropModels(product: string): Generator<string> {
  for (let name = product; MODEL.test(name); ) {
    name = name.replace(MODEL, "");
    yield name;
  }
}

/** "Catalyst 9300" may be taken as Catalyst, but is no Catalyst 6500. Matches names with only other model numbers. */
function matchOtherModels(product: string, taken: string): string | null {
  const models = product.startsWith(taken) ? product.slice(taken.length).match(/\d{3,}/g) : null;
  return models && String.raw`^(?!.*(?<!\d)(?:${models.join("|")})(?!\d)).*\d{3}`;
}

const asProject = (product: string): AskedName => ({ vendor: product, product, isVendorGuessed: true });

/** Looks up products under the vendor that an inventory gives. */
class VendorLookup {
  constructor(
    private readonly vendor: string | undefined,
    private readonly countRecords: CountRecords,
  ) {}

  /** The names for these products that records know. */
  find(products: string[]): Pick<ResolvedName, "names" | "namesakes"> {
    const distinct = [...new Set(products)];
    const known = distinct.map((product) => ({ vendor: this.vendor, product })).filter(this.countRecords);
    const projects = distinct.filter((product) => this.isProject(product));
    return {
      names: [...known, ...projects.map(asProject)],
      namesakes: projects.map((product) => ({ product })),
    };
  }

  count(product: string): number {
    return this.find([product]).names.reduce((sum, name) => sum + this.countRecords(name), 0);
  }

  /** Drops the edition, then model numbers, until records know the name: "Acme Gate Pro 100F" becomes "Acme Gate". */
  shorten(given: string, plain: string): string[] {
    const withoutEdition = plain.replace(EDITION, "");
    const chosen = this.count(given) + this.count(plain) > 0 ? [given, plain] : [withoutEdition];
    for (const name of dropModels(withoutEdition)) {
      const most = Math.max(...chosen.map((product) => this.count(product)));
      if (most < MIN_RECORDS && this.count(name) > most && !this.isVendor(name)) chosen.push(name);
    }
    return chosen;
  }

  /** Entries with no vendor answer to any, so the vendor must also have more records than the product. */
  isOfVendor(product: string, vendor: string): boolean {
    return this.countRecords({ vendor, product }) > 0 && this.countRecords({ vendor }) > this.count(product);
  }

  /** "Apache Log4j" without its last word would be the web server. */
  private isVendor(name: string): boolean {
    return this.countRecords({ vendor: name }) > 2 * this.count(name);
  }

  /** A project is its own vendor in records, where an installer names its author: 7-Zip, by Igor Pavlov. */
  private isProject(product: string): boolean {
    const { vendor, countRecords } = this;
    if (vendor === undefined || countRecords(asProject(product)) === 0) return false;
    const own = countRecords({ vendor, product });
    // A vendor with records for other products too means its own product of this name.
    return own === 0 || own >= countRecords({ vendor }) || vendorKey(vendor) === vendorKey(product);
  }
}

/** The names to look up for a vendor and product as an inventory gives them. */
export function resolveName(
  vendor: string | undefined,
  given: string,
  version: string,
  count: CountRecords,
): ResolvedName {
  const lookup = new VendorLookup(vendor, count);
  const bare = given.replace(PARENTHESES, "");
  const [whole = "", start = ""] = [bare, bare.replace(AFTER_VERSION, "")].map((name) =>
    name.replace(DECORATION, "").trim(),
  );
  const plain = start !== whole && lookup.count(whole) === 0 ? start : whole;
  // "Dictionaries for Adobe Reader" is no Reader.
  const { listedAs, otherProducts } = findConvention(vendor, plain.replace(/ for .*/i, ""));
  const renamed = listedAs?.(plain, version);
  const listed = renamed?.filter((product) => lookup.count(product) > 0) ?? [];
  const products = listed.length > 0 ? listed : lookup.shorten(given, plain);
  // A convention's name for "Microsoft .NET Runtime" has lost the vendor, and alone would find anybody's "Net".
  const [firstWord = ""] = plain.split(" ");
  const isOwner = vendor === undefined && listed.some((product) => lookup.isOfVendor(product, firstWord));
  const { names, namesakes } = (isOwner ? new VendorLookup(firstWord, count) : lookup).find(products);
  if (names.length === 0)
    return { names: [{ vendor, product: nameKey(plain) ? plain : given }], namesakes, takenAs: null, excluded: null };

  const shortest = products.at(-1) ?? plain;
  const taken = listed.length > 0 ? listed : [shortest];
  const isAsGiven = (isOwner || names[0]?.vendor === vendor) && taken.every((name) => nameKey(name) === nameKey(bare));
  // Where a convention replaces the name, a number in it is no model: Windows 10 LTSC 2019 is Windows 10 1809.
  const otherModels = renamed && !renamed.includes(plain) ? null : matchOtherModels(plain, shortest);
  const excluded = otherProducts && !otherProducts.test(given) ? otherProducts.source : otherModels;
  // Neither is QT Lite the Qt framework, nor Apple's Finder the project of that name.
  const isUnsure =
    vendor === undefined
      ? isShortName(shortest) && plain.replace(EDITION, "") !== plain
      : names.every(({ isVendorGuessed }) => isVendorGuessed) && count({ vendor }) >= MIN_RECORDS;
  return { names, namesakes, takenAs: isAsGiven ? null : taken.join(", "), isUnsure, excluded };
}
