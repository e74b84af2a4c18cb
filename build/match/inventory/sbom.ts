import * as z from "zod";
import { describeProblem, isMapping, optionalList } from "../../formats/shapes.js";
import { groupBy } from "../../group.js";
import { isDistributionType, readPurlDistro } from "../../records/distributions.js";
import { parsePurl } from "../../records/packages.js";
import { componentIdSchema, type Origin, readCycloneDxOrigin, unlessFolder } from "../suppression/vex.js";
import { type Dependency, traceGraph } from "./graph.js";
import type { InventoryItem } from "./item.js";
import { checkShape, type TextFile } from "./reader.js";

const text = z.string().nullish();
const list = optionalList(z.unknown());
const organisation = z.object({ name: text }).nullish();

const cycloneDxSchema = z.object({
  bomFormat: z.literal("CycloneDX"),
  metadata: z.object({ component: z.unknown().optional() }).nullish(),
  components: list,
  dependencies: z.array(z.object({ ref: z.string(), dependsOn: optionalList(z.string()) })).catch([]),
});
const nestingSchema = z.object({ components: list });
const componentSchema = componentIdSchema.extend({
  manufacturer: organisation,
  supplier: organisation,
  publisher: text,
  group: text,
  scope: text.catch(null),
  properties: z.array(z.object({ name: z.string(), value: text })).catch([]),
});

const spdxSchema = z.object({ spdxVersion: z.string().startsWith("SPDX-2"), packages: list });
const describesSchema = z.object({
  documentDescribes: optionalList(z.string()),
  relationships: optionalList(
    z.object({ spdxElementId: text, relationshipType: text, relatedSpdxElement: text, comment: text }),
  ),
});
type Relations = Partial<z.infer<typeof describesSchema>>;
const packageSchema = z.object({
  SPDXID: text,
  name: text,
  versionInfo: text,
  supplier: text,
  originator: text,
  sourceInfo: text,
  primaryPackagePurpose: text,
  externalRefs: optionalList(z.object({ referenceType: z.string(), referenceLocator: z.string() })),
});

const MAX_NESTING = 100;

/** An item, with what its SBOM says of the system outside its purl. */
interface Component extends InventoryItem {
  /** Its source package, as `name@version`. */
  source?: string | undefined;
  /** It is the operating system, and this names its release. */
  system?: string | undefined;
  /** It stands for a lock file or the like, so what it needs is direct. */
  isProject?: boolean;
}

/** One package's need of another, by their refs. */
interface Link {
  from: string;
  to: string;
  dev?: boolean | undefined;
}

/** An image asks for none of its system's packages by name, so none of those is direct. */
function traceLinks(components: Component[], links: Link[]): Component[] {
  const bySource = groupBy(links, ({ from }) => from);
  const byRef = new Map(components.map((component) => [component.ref, component]));
  const declare = ({ to, dev }: Link): Dependency[] => {
    const target = byRef.get(to);
    const purl = parsePurl(target?.purl ?? "");
    if (target === undefined || target.system || isDistributionType(purl?.type)) return [];
    const name = purl
      ? [purl.namespace, purl.name].filter(Boolean).join(purl.type === "maven" ? ":" : "/")
      : target.product;
    return [{ name: name ?? to, id: to, dev }];
  };
  const nodes = components.map(({ isProject, ...item }) => {
    const own = bySource.get(item.ref ?? "") ?? [];
    return isProject
      ? { item, declares: own.flatMap(declare) }
      : { item, ids: [item.ref ?? ""], needs: own.map(({ to }) => to) };
  });
  return traceGraph(nodes);
}

/** The scope `optional` proves nothing: some tools give it to development's packages, and others to production's. */
function readScope({ scope, properties }: z.infer<typeof componentSchema>): boolean | undefined {
  const isMarked = properties.some(({ name, value }) => name === "cdx:npm:package:development" && value === "true");
  return isMarked || scope === "excluded" || (scope === "required" ? false : undefined);
}

/** trivy gives the source package in properties. */
function readSourceProperties(properties: z.infer<typeof componentSchema>["properties"]): string | undefined {
  const [name, epoch, version, release] = ["Name", "Epoch", "Version", "Release"].map(
    (part) => properties.find((property) => property.name === `aquasecurity:trivy:Src${part}`)?.value,
  );
  if (!name || !version) return name ?? undefined;
  return `${name}@${epoch ? `${epoch}:` : ""}${version}${release ? `-${release}` : ""}`;
}

/** Where an SBOM has a purl or a CPE, its bare name only invites a match with some other product of that name. */
function withoutBareName(item: Component): Component {
  const isGeneric = item.purl?.startsWith("pkg:generic/");
  return item.cpe || (item.purl && !isGeneric) ? { ...item, vendor: null, product: null } : item;
}

function componentItem(value: unknown, place: string): Component[] {
  const parsed = componentSchema.safeParse(value);
  if (!parsed.success) return [{ place, problem: describeProblem(parsed.error) }];
  const { type, name, version, purl, cpe, manufacturer, supplier, publisher, group } = parsed.data;
  if (type === "file" && !purl && !cpe && !version) return [];
  const vendor = manufacturer?.name ?? publisher ?? supplier?.name ?? group;
  const system = type === "operating-system" ? `${name}-${version}` : undefined;
  const source = readSourceProperties(parsed.data.properties);
  const item = { vendor, product: name, version, purl, cpe, place, ref: parsed.data["bom-ref"], source, system };
  const isProject = place.endsWith(":metadata.component")
    ? type !== "container"
    : type === "application" && !purl && !version;
  return [withoutBareName({ ...item, dev: readScope(parsed.data), isProject })];
}

function componentTree(value: unknown, place: string, depth: number): Component[] {
  if (depth > MAX_NESTING) return [{ place, problem: `components are nested more than ${MAX_NESTING} deep` }];
  const nesting = nestingSchema.safeParse(value);
  if (!nesting.success) return [{ place, problem: describeProblem(nesting.error) }];
  const children = nesting.data.components.flatMap((child, index) =>
    componentTree(child, `${place}.components[${index}]`, depth + 1),
  );
  return [...componentItem(value, place), ...children];
}

function packageItems(value: unknown, place: string): Component[] {
  const parsed = packageSchema.safeParse(value);
  if (!parsed.success) return [{ place, problem: describeProblem(parsed.error) }];
  const { name, versionInfo, supplier, originator, externalRefs } = parsed.data;
  const locators = (type: RegExp): string[] =>
    externalRefs.filter((link) => type.test(link.referenceType)).map((link) => link.referenceLocator);
  const [purls, cpes] = [locators(/purl$/i), locators(/cpe2[23]Type$/i)];
  const vendor = [originator, supplier].map((party) => /^Organization: *([^(]+)/.exec(party ?? "")?.[1]).find(Boolean);
  const { SPDXID: ref, sourceInfo, primaryPackagePurpose } = parsed.data;
  const isSystem =
    /^SPDXRef-OperatingSystem-/.test(ref ?? "") || /^OPERATING.SYSTEM$/.test(primaryPackagePurpose ?? "");
  const source = /^built package from: (\S+) (\S+)/
    .exec(sourceInfo ?? "")
    ?.slice(1)
    .join("@");
  const system = isSystem ? `${name}-${versionInfo}` : undefined;
  const item = { vendor, product: name, version: versionInfo, place, ref, source, system };
  // A package may have several of each. Items with one label are reported as one.
  const first = { ...item, purl: purls[0], cpe: cpes[0] };
  const isSystemPackage = isDistributionType(parsePurl(purls[0] ?? "")?.type);
  const others = [
    ...purls.slice(1).map((purl) => ({ ...item, purl })),
    ...(isSystemPackage ? [] : cpes.slice(1)).map((cpe) => ({ ...first, cpe })),
  ];
  return [first, ...others].map(withoutBareName);
}

/** Gives each system package's purl its release and source package, wherever the SBOM's maker has put them. */
function completePurls(components: Component[], { options }: TextFile): InventoryItem[] {
  const systems = new Set(components.flatMap(({ system }) => system ?? []));
  const [distro] = systems.size === 1 ? systems : [options.distro];
  // A tool that names source packages leaves out those that have the package's own name.
  const namesOthers = components.some(
    ({ purl, source }) => source || /^pkg:(?:deb|apk|alpine)\/.*[?&]upstream=/.test(purl ?? ""),
  );
  const hasPackages = components.some(({ purl }) => readPurlDistro(purl ?? null));
  return components.map(({ source, system, ...item }) => {
    // Records list a release for each flaw that any of its packages ever had.
    if (system && hasPackages) return { ...item, unchecked: "it is the system itself, whose packages are checked" };
    const purl = parsePurl(item.purl ?? "");
    if (purl === null || !isDistributionType(purl.type)) return item;
    const missing = Object.entries({ distro, upstream: source ?? (namesOthers ? purl.name : undefined) }).flatMap(
      ([key, value]) => (value && !purl.qualifiers?.[key] ? `${key}=${encodeURIComponent(value.toWellFormed())}` : []),
    );
    const [start = "", ...subpath] = (item.purl ?? "").split("#");
    const completed = missing.reduce(
      (text, qualifier) => `${text}${text.includes("?") ? "&" : "?"}${qualifier}`,
      start,
    );
    return { ...item, purl: [completed, ...subpath].join("#") };
  });
}

export function readCycloneDx(file: TextFile): InventoryItem[] {
  const { metadata, components, dependencies } = checkShape(cycloneDxSchema, file.json, file);
  const place = `${file.name}:metadata.component`;
  const subject = metadata?.component ? componentTree(metadata.component, place, 0) : [];
  const parts = components.flatMap((value, index) => componentTree(value, `${file.name}:components[${index}]`, 0));
  const origin = { ...readCycloneDxOrigin(file.json, file.name), hasParts: parts.length > 0 };
  const described = subject.map((item) => ({ ...item, isInMetadata: item.place === place }));
  const links = dependencies.flatMap(({ ref, dependsOn }) => dependsOn.map((to) => ({ from: ref, to })));
  return completePurls(traceLinks([...described, ...parts], links), file).map((item) => ({ ...item, origin }));
}

function listDescribed({ documentDescribes = [], relationships = [] }: Relations): string[] {
  // Older versions of trivy write DESCRIBE.
  const links = relationships.filter(({ relationshipType }) => /^DESCRIBES?$/.test(relationshipType ?? ""));
  return [...new Set([...documentDescribes, ...links.flatMap((link) => link.relatedSpdxElement || [])])];
}

/** An SPDX document has a product if it describes one package. Some describe all that they list. */
function findSpdxOrigin(relations: Relations, packages: unknown[]): Origin {
  const [ref, other] = listDescribed(relations);
  const found = packages.find((value) => isMapping(value) && value.SPDXID === ref);
  const described = packageSchema.pick({ name: true, versionInfo: true, externalRefs: true }).safeParse(found).data;
  if (ref === undefined || other !== undefined || described === undefined) return {};
  const purl = described.externalRefs.map((link) => link.referenceLocator).find((id) => id.startsWith("pkg:"));
  return { product: unlessFolder({ ref, name: described.name, version: described.versionInfo, purl }) };
}

const DEV_RELATION = /^(?:DEV|TEST)_(?:DEPENDENCY|TOOL)_OF$/;

/** A plain dependency is known to be production's only in a document that marks those of development. */
function listSpdxLinks({ relationships = [] }: Relations): Link[] {
  const marksDev = relationships.some(({ relationshipType }) => DEV_RELATION.test(relationshipType ?? ""));
  return relationships.flatMap(({ spdxElementId: left, relationshipType, relatedSpdxElement: right }) => {
    const type = relationshipType ?? "";
    if (!left || !right) return [];
    const dev = marksDev ? DEV_RELATION.test(type) : undefined;
    if (/^(?:DEPENDS_ON|HAS_PREREQUISITE|(?:STATIC|DYNAMIC)_LINK)$/.test(type)) return { from: left, to: right, dev };
    return dev || /DEPENDENCY_OF$|^PREREQUISITE_FOR$/.test(type) ? { from: right, to: left, dev } : [];
  });
}

export function readSpdx(file: TextFile): InventoryItem[] {
  const { packages } = checkShape(spdxSchema, file.json, file);
  const parts = packages.flatMap((value, index) => packageItems(value, `${file.name}:packages[${index}]`));
  const relations: Relations = describesSchema.safeParse(file.json).data ?? {};
  const origin = { ...findSpdxOrigin(relations, packages), hasParts: packages.length > 1 };
  // syft says so where one package's files hold another's.
  const owned = relations.relationships?.filter(({ comment }) => comment?.startsWith("ownership-by-file-overlap"));
  const owners = new Map(owned?.map((link) => [link.relatedSpdxElement, link.spdxElementId]));
  // GitHub has the repository depend on every package, direct or not.
  const links = file.text.includes("GitHub.com-Dependency-Graph") ? [] : listSpdxLinks(relations);
  const [subject, other] = listDescribed(relations);
  const traced = traceLinks(
    parts.map((part) => ({ ...part, isProject: other === undefined && part.ref === subject })),
    links,
  );
  return completePurls(traced, file).map((item) => ({ ...item, origin, owner: owners.get(item.ref) }));
}
