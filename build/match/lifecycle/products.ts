import { groupBy } from "../../group.js";
import { parseCpe } from "../../records/cpe.js";
import type { Distro } from "../../records/distributions.js";
import type { NameReader } from "../../records/name-question.js";
import { joinWords, leadingVendors, nameKey, nameWords, vendorKey } from "../../records/names.js";
import { packageKey } from "../../records/packages.js";
import type { Lifecycle } from "../../records/schemas.js";
import type { Item } from "../inventory/item.js";
import { NAMED_PURL_TYPES } from "../software/identify.js";
import { dropDecorations, isEditionWord } from "../software/product-names.js";
import type { Software } from "../software/software.js";

// Which product's life cycle an item has.

interface Name {
  key: string;
  lifecycle: Lifecycle;
  /** Null if the source does not say whose it is, and the name is too long to be anybody else's. */
  vendors: string[] | null;
  /** It is the product's alone, so it needs no vendor beside it. */
  standsAlone: boolean;
}

/** Packages and Linux distributions that the source knows by another name. */
const IDS: Record<string, string> = { "golang/stdlib": "go", suse: "sles", amzn: "amazon-linux", ol: "oracle-linux" };
/** Each vendor's build of Java has dates of its own. */
const NEEDS_VENDOR = /^(?:java|jdk|jre|openjdk)$/;
/** What may follow a product's name, beside numbers, editions and the words of its cycles. */
const FILLER =
  /^(?:server|linux|gnu|os|version|release|for|workstations?|runtime|sdk|esr|se|data|center|proplus|and|student|n)$/;
const MAX_NAME_WORDS = 20;

function listNames(lifecycle: Lifecycle): Name[] {
  const cpes = lifecycle.cpes.flatMap((cpe) => parseCpe(cpe) ?? []);
  const [split] = leadingVendors(nameWords(lifecycle.name));
  const own = [lifecycle.id, lifecycle.name, ...lifecycle.aliases];
  const makers = [...cpes.map(({ vendor }) => vendor ?? ""), split?.vendor ?? "", ...own];
  const vendors = makers.map(vendorKey);
  const others = [...cpes.map(({ product }) => nameWords(product ?? "")), ...(split ? [split.rest] : [])];
  return [
    ...own.map((name) => ({
      key: nameKey(name),
      lifecycle,
      vendors: cpes.length === 0 && nameWords(name).length > 1 ? null : vendors,
      standsAlone: true,
    })),
    ...others.map((words) => ({ key: joinWords(words), lifecycle, vendors, standsAlone: words.length > 1 })),
  ];
}

function keyCpe(text: string): string {
  const { vendor, product } = parseCpe(text) ?? {};
  return `${vendor}:${product}`.toLowerCase();
}

/** Whether the words after a product's name leave it that product: not so in "SQL Server 2012 Native Client". */
function isQualifier(words: string[], { cycles }: Lifecycle): boolean {
  const isOfCycle = (word: string): boolean => cycles.some(({ label }) => nameWords(label).includes(word));
  return words.every(
    (word) => /\d/.test(word) || FILLER.test(word) || (isEditionWord(word) && word !== "lite") || isOfCycle(word),
  );
}

export class ProductFinder {
  private readonly byCpe: Map<string, Lifecycle[]>;
  private readonly byPackage: Map<string, Lifecycle[]>;
  private readonly byName: Map<string, Name[]>;

  constructor(
    lifecycles: readonly Lifecycle[],
    private readonly reader: NameReader,
  ) {
    this.byCpe = groupBy(lifecycles, ({ cpes }) => [...new Set(cpes.map(keyCpe))]);
    this.byPackage = groupBy(lifecycles, ({ purls }) => [...new Set(purls.flatMap((purl) => packageKey(purl) ?? []))]);
    this.byName = groupBy(lifecycles.flatMap(listNames), ({ key }) => key);
  }

  /** Several products may claim one CPE or package. */
  find(item: Item, { packages, names, isBareSubject }: Software): Lifecycle[] {
    const own = packageKey(item.purl ?? "");
    const ofPackage = this.byPackage.get(own ?? "") ?? packages.flatMap((key) => this.findOwn(IDS[key] ?? ""));
    if (ofPackage.length > 0 || isBareSubject) return ofPackage;
    // The npm package "redis" is not the server, and an SBOM guesses its CPEs from such names.
    const isNamed = own === null || NAMED_PURL_TYPES.includes(own.replace(/\/.*/, ""));
    const cpe = isNamed || item.origin === null ? item.cpe : null;
    const ofCpe = this.byCpe.get(keyCpe(cpe ?? ""));
    if (ofCpe) return ofCpe;
    // Records show that a project is its own vendor, where an installer names its author.
    const isProject = names.some(({ isVendorGuessed }) => isVendorGuessed);
    // People also write Windows Server 2008 as "Windows 2008", or put "Server 2008" where the version belongs.
    const isServer = /^(?:microsoft )?windows (?:server )?20(?:0[038]|[1-9]\d)\b/i.test(
      `${item.product} ${item.version}`,
    );
    const product = isServer ? item.product?.replace(/windows(?! server)/i, "$& Server") : item.product;
    const asked = [
      ...(isNamed ? [{ vendor: item.vendor, product }] : []),
      ...(isNamed && isProject ? [{ vendor: null, product }] : []),
      parseCpe(cpe ?? ""),
    ];
    return asked.flatMap((name) => (name?.product && this.findNamed(name.vendor, name.product)) || []).slice(0, 1);
  }

  findSystem({ name, stream }: Distro): Lifecycle[] {
    // These streams are products with cycles of their own.
    if (/micro|stream/.test(stream ?? "")) return this.findOwn(`${name} ${stream}`);
    return this.findOwn(IDS[name] ?? name).filter(({ category }) => category === "os");
  }

  private findOwn(name: string): Lifecycle[] {
    const own = this.byName.get(nameKey(name))?.find(({ standsAlone }) => standsAlone);
    return own ? [own.lifecycle] : [];
  }

  /** By the longest start of the name that is a product's. */
  findNamed(vendor: string | null, product: string): Lifecycle | undefined {
    const words = nameWords(dropDecorations(product));
    for (let length = words.length > MAX_NAME_WORDS ? 0 : words.length; length > 0; length--) {
      const found = this.findExact(vendor ?? undefined, words.slice(0, length).join(" "));
      if (found && isQualifier(words.slice(length), found)) return found;
    }
    return undefined;
  }

  private findExact(vendor: string | undefined, product: string): Lifecycle | undefined {
    if (vendor === undefined && NEEDS_VENDOR.test(product)) return undefined;
    const fitting = this.reader.read({ vendor, product }).flatMap(({ vendors, products }) => {
      const fits = (name: Name): boolean =>
        vendors?.some(({ key }) => name.vendors?.includes(key) ?? true) ?? name.standsAlone;
      return (products ?? []).flatMap(({ key }) => {
        const names = this.byName.get(key)?.filter(fits) ?? [];
        return names.find(({ standsAlone }) => standsAlone) ?? names;
      });
    });
    return fitting[0]?.lifecycle;
  }
}
