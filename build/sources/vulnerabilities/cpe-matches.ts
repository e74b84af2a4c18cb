import * as z from "zod";
import { optionalList } from "../../formats/shapes.js";
import { parseCpe, readCpeTarget } from "../../records/cpe.js";
import { remembering } from "../../records/remember.js";
import { cleanLine } from "../../records/text.js";
import { makeInterval, type Term } from "../../records/versions/intervals.js";
import { everyVersion, isBefore } from "../../records/versions/range-sets.js";
import { makeVersions, type Product, type Versions } from "./affected.js";
import { withoutPlatforms } from "./platforms.js";

/** The same CPEs come again and again. Longer ones are not kept, so that the cache stays small. */
const MAX_REMEMBERED_LENGTH = 200;

const bound = z.string().overwrite(cleanLine).nullish();

const matchSchema = z.object({
  vulnerable: z.boolean(),
  criteria: z.string(),
  versionStartIncluding: bound,
  versionStartExcluding: bound,
  versionEndIncluding: bound,
  versionEndExcluding: bound,
});

/** The NVD's `configurations`, and `cpeApplicability` in a CVE record. */
export const configurationsSchema = optionalList(
  z.object({
    operator: z.string().nullish(),
    negate: z.boolean().nullish(),
    nodes: optionalList(z.object({ negate: z.boolean().nullish(), cpeMatch: optionalList(matchSchema) })),
  }),
);

type Match = z.infer<typeof matchSchema>;
type CpeProduct = Pick<Product, "vendor" | "product" | "cpes">;

/** A CPE's fields as written, from its part on. */
function splitFields(cpe: string): string[] {
  return cpe.replace(/^cpe:(?:2\.3:|\/)/i, "").split(/(?<!\\):/);
}

/** The product that a CPE names, with the CPE of that product in any version. */
export function productOfCpe(text: string): CpeProduct | null {
  return text.length > MAX_REMEMBERED_LENGTH ? readCpeProduct(text) : recallCpeProduct(text);
}

const recallCpeProduct = remembering(readCpeProduct);

function readCpeProduct(text: string): CpeProduct | null {
  const cpe = parseCpe(cleanLine(text));
  if (!cpe?.product) return null;
  const name = splitFields(cleanLine(text)).slice(0, 3).join(":");
  return { vendor: cpe.vendor, product: cpe.product, cpes: [`cpe:2.3:${name}${":*".repeat(8)}`] };
}

/** The vulnerable products. A match with `vulnerable: false` names only the platform that they run on. */
export function productsOfConfigurations(
  configurations: z.infer<typeof configurationsSchema>,
  description: string | null,
): Product[] {
  return configurations.flatMap(({ operator, negate, nodes }) => {
    const sides = nodes.map((node) => (negate || node.negate ? [] : node.cpeMatch.flatMap(readVulnerable)));
    return operator === "AND" ? withoutPlatforms(sides, description ?? "") : sides.flat();
  });
}

function readVulnerable(match: Match): Product[] {
  const product = match.vulnerable ? productOfCpe(match.criteria) : null;
  if (product === null) return [];
  const part = readCpeTarget(match.criteria);
  const cpes = part ? product.cpes.map((cpe) => cpe.replace(/\*:\*:\*$/, `${part}:*:*`)) : product.cpes;
  return [{ purl: null, versions: readMatch(match), part, ...product, cpes }];
}

function readMatch(match: Match): Versions {
  const term = (operator: Term["operator"], version: string | null | undefined): Term | null =>
    version && version !== "*" ? { operator, version } : null;
  const lower = term(">=", match.versionStartIncluding) ?? term(">", match.versionStartExcluding);
  const upper = term("<", match.versionEndExcluding) ?? term("<=", lastVersion(match));
  if (lower === null && upper === null) return readSingle(cleanLine(match.criteria));
  const range = makeInterval(lower, upper, "general");
  if (range !== null) return makeVersions({ ranges: [range], fixed: upper?.operator === "<" ? [upper.version] : [] });
  return makeVersions({ unread: [[lower, upper].flatMap((end) => (end ? end.operator + end.version : [])).join(" ")] });
}

/** An update that follows the inclusive end belongs to the range: up to 7.2, with `p2`, is up to 7.2p2. */
function lastVersion({ criteria, versionEndIncluding: last }: Match): string | null | undefined {
  if (!last) return last;
  const updated = parseCpe(`cpe:2.3:a:-:-:${last}:${splitFields(criteria)[4] ?? "*"}`)?.version ?? last;
  return isBefore(last, updated, "general") ? updated : last;
}

function readSingle(criteria: string): Versions {
  const version = parseCpe(criteria)?.version;
  if (version) {
    const range = makeInterval({ operator: null, version }, { operator: null, version }, "general");
    return makeVersions(range ? { ranges: [range] } : { unread: [version] });
  }
  // `*` is any version, and `-` says that the product has none.
  const [, , , written, update = "*"] = splitFields(criteria);
  if (!["*", "-", ""].includes(update)) return makeVersions({ unread: [update] });
  return makeVersions(written === "*" ? { ranges: [everyVersion("general")] } : {});
}
