import { groupBy } from "../../group.js";
import { parsePurl } from "../../records/packages.js";
import { fold, quote } from "../../records/text.js";
import { type Assessment, isAffected, isSureMalware, listIds as listFlawIds } from "../finding.js";
import { findFile, formatLabel, formatProduct, type Item } from "../inventory/item.js";
import { asSourcePackage } from "../software/system-package.js";
import type { Target } from "../software/targets.js";
import { describeIdentity, type Identity, isNamedBy } from "./identity.js";
import type { IgnoreRule } from "./ignore-file.js";
import type { Origin, VexStatement } from "./vex.js";
import { findScope, type Inventories, isAboutFlaw } from "./vex-scope.js";

export interface SuppressionOptions {
  vex?: VexStatement[] | undefined;
  ignore?: IgnoreRule[] | undefined;
  /** Sets aside the findings that have no fix. */
  onlyFixed?: boolean | undefined;
  /** The time by which rules expire. Default: now. */
  now?: number | undefined;
}

/** Why a finding is set aside. */
export interface Suppression {
  justification: string;
  suppressed_by: "vex" | "ignore" | "only_fixed";
  /** Where the statement or rule stands. */
  rule: string;
  until: string | null;
}

const listIds = (finding: Assessment): string[] => listFlawIds(finding).map((name) => name.toUpperCase());
const indexStatements = (statements: VexStatement[]): Map<string, VexStatement[]> =>
  groupBy(statements, ({ ids }) => ids.map((id) => id.toUpperCase()));

/** Of two with one time, the later in the list. */
function findLatest(statements: VexStatement[]): VexStatement | undefined {
  return statements.toSorted((a, b) => a.time - b.time).at(-1);
}

/** What a rule may call an item: its label, its own name, or its product or package, with or without the version. */
function listItemNames(item: Item): string[] {
  const purl = parsePurl(item.purl ?? "");
  const path = purl && [purl.namespace, purl.name].filter(Boolean).join("/");
  const products = [formatProduct(item), item.product, path, purl?.name].flatMap((name) => name ?? []);
  const versioned = products.flatMap((name) => [`${name} ${item.version}`, `${name}@${item.version}`]);
  const own = [formatLabel(item), item.name, item.purl, item.cpe].flatMap((name) => name ?? []);
  return [...own, ...products, ...versioned].map(fold);
}

const EVERY_ITEM = null;
const EVERY_FLAW = "*";
const ruleKey = (id: string, name: string | null): string => JSON.stringify([id.toUpperCase(), name]);

const UNFIXED: Suppression = {
  justification: "the records name no fix",
  suppressed_by: "only_fixed",
  rule: "--only-fixed",
  until: null,
};

/**
 * A doubt says nothing of fixes, and malware can always be removed. A product's record that says "through 7.2.12"
 * leaves the next version to be the fix, where a package's advisory is written so only if it knows of none.
 */
function lacksFix(finding: Assessment, { purl }: Item): boolean {
  const hasEnd = finding.range !== null && /<|^[^>*]/.test(finding.range);
  return isAffected(finding) && !finding.malicious && finding.fixed_in === null && (purl !== null || !hasEnd);
}

function describeInventories(origins: Origin[]): Inventories {
  const known = new Map<Identity, boolean>();
  const hasProduct = (stated: Identity): boolean => {
    const has = known.get(stated) ?? origins.some(({ product }) => product !== undefined && isNamedBy(stated, product));
    known.set(stated, has);
    return has;
  };
  return { serials: new Set(origins.flatMap(({ serial }) => serial ?? [])), hasProduct };
}

/** Decides which findings VEX statements and ignore rules set aside, and notes which of them did nothing. */
export class Suppressor {
  private readonly statements: Map<string, VexStatement[]>;
  private readonly ownStatements = new Map<Origin | null, Map<string, VexStatement[]>>();
  private readonly inventories: Inventories;
  private readonly rules: Map<string, IgnoreRule[]>;
  private readonly ruleIds: Set<string>;
  private readonly positions: Map<IgnoreRule, number>;
  private readonly ids: Set<string>;
  private readonly used = new Set<IgnoreRule | string>();
  private readonly notes = new Set<string>();
  private readonly itemNames = new Map<Item, string[]>();
  private readonly now: number;

  constructor(
    items: readonly Item[],
    private readonly options: SuppressionOptions,
  ) {
    this.now = options.now ?? Date.now();
    this.statements = indexStatements(options.vex ?? []);
    const rules = (options.ignore ?? []).filter((rule) => !this.hasExpired(rule));
    this.rules = groupBy(rules, ({ id = EVERY_FLAW, items }) =>
      (items?.map(fold) ?? [EVERY_ITEM]).map((name) => ruleKey(id, name)),
    );
    this.ruleIds = new Set(rules.map(({ id = EVERY_FLAW }) => id.toUpperCase()));
    this.positions = new Map(rules.map((rule, position) => [rule, position]));
    const origins = [...new Set(items.flatMap((item) => item.origin ?? []))];
    this.inventories = describeInventories(origins);
    for (const origin of origins) {
      this.ownStatements.set(origin, indexStatements(origin.vex ?? []));
      for (const problem of origin.problems ?? []) this.notes.add(`${problem}; this VEX statement is not used`);
    }
    const indexes = [this.statements, this.ruleIds, ...this.ownStatements.values()];
    this.ids = new Set(indexes.flatMap((index) => [...index.keys()]));
  }

  /** The findings that may be set aside. Most need no closer look. */
  selectMentioned(findings: Assessment[], { items, copies }: Target): Assessment[] {
    const hasOwnRule = (item: Item): boolean =>
      this.nameItem(item).some((name) => this.rules.has(ruleKey(EVERY_FLAW, name)));
    if (this.ruleIds.has(EVERY_FLAW) && [...items, ...[...copies.values()].flat()].some(hasOwnRule)) return findings;
    const isNamed = (finding: Assessment): boolean =>
      this.ids.size > 0 && listIds(finding).some((id) => this.ids.has(id));
    return findings.filter((finding) => isNamed(finding) || this.findUnfixed(finding, items[0]));
  }

  /** `copies` are the entries that are reported as one item. Each of them must be covered. */
  find(finding: Assessment, copies: Item[]): Suppression | undefined {
    const found = copies.map((item) => {
      // Both are asked, so that a rule which VEX makes needless is not called unused.
      const [stated, accepted] = [this.findStatement(finding, item), this.findRule(finding, item)];
      return stated ?? accepted ?? this.findUnfixed(finding, item);
    });
    return found.includes(undefined) ? undefined : found[0];
  }

  /** `isWhole`: every finding was looked at, so what covered none is of no use. */
  listWarnings(isWhole: boolean): string[] {
    const { ignore = [], vex = [] } = this.options;
    const ofRules = ignore.flatMap((rule) => {
      const subject = `${rule.place}: the rule for ${rule.id ?? "every flaw"}`;
      if (this.hasExpired(rule)) return `${subject} expired on ${rule.until?.text}, and sets nothing aside`;
      const scope = rule.items ? ` of ${rule.items.map(quote).join(" or ")}` : "";
      return isWhole && !this.used.has(rule) ? `${subject} is unused: it matches no finding${scope}` : [];
    });
    const idle = [...new Set(vex.map(({ file }) => file))].filter((file) => isWhole && !this.used.has(file));
    return [...ofRules, ...this.notes, ...idle.map((file) => `${file}: none of its statements is about a finding`)];
  }

  private hasExpired({ until }: IgnoreRule): boolean {
    return until !== undefined && until.time <= this.now;
  }

  private nameItem(item: Item): string[] {
    const names = this.itemNames.get(item) ?? [...new Set([item, asSourcePackage(item)].flatMap(listItemNames))];
    this.itemNames.set(item, names);
    return names;
  }

  private findUnfixed(finding: Assessment, item: Item): Suppression | undefined {
    return this.options.onlyFixed && lacksFix(finding, item) ? UNFIXED : undefined;
  }

  private findRule(finding: Assessment, item: Item): Suppression | undefined {
    const ids = [...listIds(finding), EVERY_FLAW].filter((id) => this.ruleIds.has(id));
    if (ids.length === 0) return undefined;
    const names = [EVERY_ITEM, ...this.nameItem(item)];
    const covering = ids.flatMap((id) => names.flatMap((name) => this.rules.get(ruleKey(id, name)) ?? []));
    for (const rule of covering) this.used.add(rule);
    const [rule] = covering.sort((a, b) => Number(this.positions.get(a)) - Number(this.positions.get(b)));
    if (rule && rule.id === undefined && isSureMalware(finding)) {
      this.notes.add(`${rule.place}: this rule sets aside malware, ${finding.id} in ${formatLabel(item)}`);
    }
    return (
      rule && { justification: rule.reason, suppressed_by: "ignore", rule: rule.place, until: rule.until?.text ?? null }
    );
  }

  private findStatement(finding: Assessment, item: Item): Suppression | undefined {
    const named = [this.ownStatements.get(item.origin), this.statements]
      .flatMap((index) => listIds(finding).flatMap((id) => index?.get(id) ?? []))
      .filter((statement) => isAboutFlaw(statement, finding));
    const byScope = groupBy(named, (statement) => findScope(statement, item, this.inventories));
    const statement = findLatest(byScope.get("sure") ?? []) ?? this.chooseAssumed(byScope.get("assumed") ?? []);
    if (statement === undefined) this.noteOtherProduct(byScope.get("elsewhere")?.[0], item);
    else this.used.add(statement.file);
    if (!statement?.isClear) return undefined;
    return { justification: statement.justification, suppressed_by: "vex", rule: statement.place, until: null };
  }

  /** The inventory may be any of the products that these statements name, so all of them must be clear. */
  private chooseAssumed(statements: VexStatement[]): VexStatement | undefined {
    const byProduct = groupBy(statements, ({ product }) => describeIdentity(product));
    const latest = [...byProduct.values()].flatMap((group) => findLatest(group) ?? []);
    const statement = latest.find(({ isClear }) => !isClear) ?? latest[0];
    if (!statement?.isClear) return statement;
    const { file, serial, product } = statement;
    this.notes.add(
      serial === undefined
        ? `${file} is about ${describeIdentity(product)}; the inventory names no product, and was taken for that one`
        : `${file} links to another SBOM (urn:uuid:${serial}); its statements were applied by package URL`,
    );
    return statement;
  }

  private noteOtherProduct(statement: VexStatement | undefined, item: Item): void {
    if (!statement?.isClear) return;
    const stated = describeIdentity(statement.product);
    const actual = item.origin?.product ? describeIdentity(item.origin.product) : (findFile(item) ?? "other items");
    this.used.add(statement.file);
    this.notes.add(`${statement.file}: what it says of ${stated} was not applied to ${actual}`);
  }
}
