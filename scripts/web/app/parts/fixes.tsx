// What a record says of each product: its fixes, and its affected versions.
import { groupBy } from "../../../../build/group.js";
import type { Affected } from "../../../../build/records/schemas.js";
import { Card, Hint, Table } from "../../shared/blocks.js";
import { listFixing, nameDistribution, type Product, partByKev } from "../affected.js";
import { describeRange, nameSource } from "../plain-words.js";
import { distinctNames, nameProduct } from "../products.js";
import { ProductLink } from "./links.js";
import { Folded, keepWhole, Listed } from "./text.js";

/** Good enough to read by. */
const NUMERIC_ORDER = new Intl.Collator("en", { numeric: true });

/** The versions to update to, by product; and the products that are left without one. */
export function Fixes({ products }: { products: Product[] }) {
  const fixed = products.filter((product) => listFixing(product).length > 0);
  // Beside the fixes of its packages, that "openssl" itself has none would read as a contradiction.
  const fixedNames = new Set(fixed.map(([first]) => nameProduct(first)));
  const unfixed = partByKev(products).exact.filter(
    (product) => !fixed.includes(product) && (product[0].purl !== null || !fixedNames.has(labelProduct(product))),
  );
  return (
    <>
      {fixed.length > 0 && <ProductTable heading="Fixed in" products={fixed} pick={listFixing} list={listFixes} />}
      {fixed.length > 0 && unfixed.length > 0 && (
        <p class="muted unfixed">
          No fixed version is named for <Listed items={unfixed.map(labelProduct)} first={5} />
        </p>
      )}
    </>
  );
}

export function AffectedCard({ products }: { products: Product[] }) {
  const { exact, loose } = partByKev(products);
  return (
    <Card title="Affected versions">
      {exact.length === 0 ? (
        <p class="muted">The sources name no product. That does not mean that none is affected.</p>
      ) : (
        <ProductTable heading="Affected" products={exact} pick={listRanged} list={listRanges} />
      )}
      {loose.length > 0 && <Hint>CISA's exploited list names {distinctNames(loose.flat()).join(", ")}.</Hint>}
    </Card>
  );
}

export function Versions({ versions }: { versions: readonly string[] }) {
  return (
    <div class="versions">
      <Folded items={versions} first={8}>
        {(shown) => shown.map((version) => [<code>{keepWhole(version)}</code>, " "])}
      </Folded>
    </div>
  );
}

interface ProductTableProps {
  heading: string;
  products: Product[];
  /** The entries of a product that are shown, and the versions of each. */
  pick(product: Product): Affected[];
  list(entries: Affected[]): string[];
}

function ProductTable({ heading, products, pick, list }: ProductTableProps) {
  const toRow = (product: Product) => [<Names product={product} />, describeStatements(pick(product), list)];
  return (
    <Folded items={products} first={4}>
      {(shown) => <Table headings={["Product", heading]} rows={shown.map(toRow)} />}
    </Folded>
  );
}

function Names({ product }: { product: Product }) {
  const [own = "", ...all] = distinctNames(product);
  const others = all.filter((name) => !own.toLowerCase().endsWith(name.toLowerCase()));
  const where = nameDistribution(product[0]) ?? product.find(({ purl }) => purl)?.purl;
  return (
    <>
      <ProductLink named={product[0]} />
      {where && <Hint>{where}</Hint>}
      {others.length > 0 && <Hint>Also named {others.join(", ")}</Hint>}
    </>
  );
}

/** What each source says, for each set of CVEs. Sources that agree are named together. */
function describeStatements(entries: Affected[], list: ProductTableProps["list"]) {
  const statements = [...groupBy(entries, (entry) => `${nameAuthor(entry)} ${entry.cves}`).values()];
  return [...groupBy(statements, (own) => `${list(own).toSorted()} ${own[0].cves}`).values()].map((alike) => {
    const [first] = alike;
    const [versions, { cves }] = [list(first), first[0]];
    return (
      <div class="statement">
        {versions.length > 0 ? <Versions versions={versions} /> : "Not stated"}
        <Hint>
          {alike.map(([entry]) => nameAuthor(entry)).join(" · ")}
          {cves && [" · Only for ", cves.length > 0 ? <Listed items={cves} first={3} /> : "a flaw with no CVE"]}
        </Hint>
      </div>
    );
  });
}

const nameAuthor = ({ provider, source }: Affected): string => provider ?? nameSource(source);

const labelProduct = ([first]: Product): string =>
  [distinctNames([first])[0] ?? "an unnamed product", nameDistribution(first)].filter(Boolean).join(" on ");

function listFixes(entries: Affected[]): string[] {
  return [...new Set(entries.flatMap(({ fixed_in = [] }) => fixed_in))].sort(NUMERIC_ORDER.compare);
}

/** That one source states no versions is worth saying only where none does. */
function listRanged(product: Product): Affected[] {
  const ranged = product.filter(({ versionRange }) => versionRange !== null);
  return ranged.length > 0 ? ranged : product;
}

function listRanges(entries: Affected[]): string[] {
  return [...new Set(entries.flatMap(({ versionRange }) => versionRange?.split(" || ") ?? []))].map(describeRange);
}
