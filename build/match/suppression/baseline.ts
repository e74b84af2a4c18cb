import * as z from "zod";
import { describeError, refuseNewerFormat, SealfeedError } from "../../errors.js";
import { isMapping } from "../../formats/shapes.js";
import { groupBy } from "../../group.js";
import { CVE_ID } from "../../records/ids.js";
import { packageKey } from "../../records/packages.js";
import { cleanLine, fold } from "../../records/text.js";
import { type Assessment, isAffected, listIds } from "../finding.js";
import { nameProduct } from "../plan/plan.js";
import type { Target } from "../software/targets.js";

/** A report that states no format has this one. */
const REPORT_FORMAT = 1;

const earlierSchema = z.object({
  product: z.string(),
  id: z.string(),
  advisories: z.array(z.string()),
  aliases: z.array(z.string()),
  verdict: z.enum(["affected", "unknown"]),
  kev: z.boolean(),
  ransomware: z.boolean(),
  malicious: z.boolean(),
});
type Earlier = z.infer<typeof earlierSchema>;

/** Windows puts the version in some names, such as "7-Zip 24.08 (x64)". */
const productKey = (product: string): string => packageKey(product) ?? fold(product).replace(/ v?\d+(?:\.\d+)+/g, "");

/** One advisory may tell of several CVEs, so sharing it does not make two of them one flaw. */
const isOtherCve = (a: string, b: string): boolean => a !== b && CVE_ID.test(a) && CVE_ID.test(b);

/** Whoever accepted a doubt, or a flaw that nobody used, did not accept this. A new rating is no such news. */
function hasWorsened(before: Earlier, now: Assessment): boolean {
  const isNewly = (sign: "kev" | "ransomware" | "malicious"): boolean => now[sign] && !before[sign];
  const isNewlySure = isAffected(now) && before.verdict === "unknown";
  return isNewlySure || isNewly("kev") || isNewly("ransomware") || isNewly("malicious");
}

/** The findings of an earlier report, known by flaw and product, whatever their version, host, file or line. */
export class Baseline {
  private readonly byProduct: Map<string, Map<string, Earlier[]>>;

  constructor(findings: Earlier[]) {
    // A fleet repeats each finding for every host.
    const distinct = new Map(findings.map((finding) => [JSON.stringify(finding), finding]));
    const groups = groupBy(distinct.values(), ({ product }) => productKey(product));
    this.byProduct = new Map([...groups].map(([product, own]) => [product, groupBy(own, listIds)]));
  }

  mark({ items }: Target, findings: Assessment[]): Assessment[] {
    const products = new Set([...new Set(items.map(nameProduct))].map(productKey));
    const indexes = [...products].flatMap((product) => this.byProduct.get(product) ?? []);
    return findings.map((finding) => {
      const earlier = indexes.flatMap((index) => listIds(finding).flatMap((id) => index.get(id) ?? []));
      const baseline = earlier.some((before) => !isOtherCve(before.id, finding.id) && !hasWorsened(before, finding));
      return { ...finding, baseline };
    });
  }
}

/** What the report had set aside does not count, so that a rule which expires brings its findings back. */
export function readBaseline(text: string, file: string): Baseline {
  const refuse = (problem: string): never => {
    throw new SealfeedError("invalid_input", `${file}${problem}; make a baseline with "sealfeed match --json"`);
  };
  if (text.trim() === "") refuse(" is empty, as it is when the new report is sent to the same file");
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    refuse(`: this is not JSON (${cleanLine(describeError(error))})`);
  }
  const report = isMapping(json) ? json : {};
  refuseNewerFormat(file, report.format, REPORT_FORMAT);
  const listed = Array.isArray(report.findings) ? report.findings : refuse(": this has no list of findings");
  const findings = listed.map((value, index) => {
    const { data, error } = earlierSchema.safeParse(value);
    const place = ["findings", index, ...(error?.issues[0]?.path ?? [])];
    return data ?? refuse(`:${z.core.toDotPath(place)} is missing or wrong, as in a report of an older sealfeed`);
  });
  return new Baseline(findings);
}
