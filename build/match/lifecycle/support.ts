import type { Catalogue } from "../../catalogue/catalogue.js";
import { readRowJson } from "../../index/row.js";
import type { Work } from "../../index/work.js";
import { toText } from "../../packet/bytes.js";
import { parseCpe } from "../../records/cpe.js";
import type { Cycle, Lifecycle } from "../../records/schemas.js";
import { formatTime } from "../../records/time.js";
import type { Item } from "../inventory/item.js";
import { readInstalled } from "../software/builds.js";
import type { Software } from "../software/software.js";
import { compareNumbers, findCycles, findOldestAbove, isNumbered, readNumbers } from "./cycles.js";
import { ProductFinder } from "./products.js";

const NOTICE_MS = 180 * 24 * 60 * 60 * 1000;

/** `ending`: within 180 days. `unknown`: it depends on what the item does not show, such as its edition. */
export type SupportStatus = "ended" | "ending" | "unknown" | "supported";

/** Where an item stands in its product's life. */
export interface Standing {
  lifecycle: Lifecycle;
  /** Those that it may be in. None if it is older than them all. */
  cycles: Cycle[];
  status: SupportStatus;
  /** Set for a Linux distribution's package, which is supported as long as this release is. */
  release?: string;
}

/** The life cycles of a feed, as they stand on one day. */
export class Support {
  private readonly known = new Map<string, Standing | undefined>();
  private readonly today: string;
  private readonly soon: string;

  /** It reads them all, so a host learns nothing of which were wanted. */
  static *read(catalogue: Catalogue, now: number): Work<Support> {
    const { lifecycle } = catalogue.collections;
    const rows = yield* lifecycle.rows(Array.from({ length: lifecycle.size }, (_, docId) => docId));
    const lifecycles = rows.map(({ value }): Lifecycle => JSON.parse(toText(readRowJson(value))));
    return new Support(new ProductFinder(lifecycles, catalogue.names.reader), now);
  }

  private constructor(
    private readonly products: ProductFinder,
    now: number,
  ) {
    this.today = formatTime(now).slice(0, 10);
    this.soon = formatTime(now + NOTICE_MS).slice(0, 10);
  }

  find(item: Item, software: Software): Standing | undefined {
    const { vendor, product, version, purl, cpe, origin } = item;
    const { distro } = software.system ?? {};
    const key = JSON.stringify(distro?.release ? distro : [vendor, product, version, purl, cpe, origin === null]);
    if (!this.known.has(key)) this.known.set(key, this.findAnew(item, software));
    return this.known.get(key);
  }

  /** Where another version of the same product would stand, if that can be told from its number. */
  findAt({ lifecycle }: Standing, version: string): Standing | undefined {
    return this.place(lifecycle, "", version);
  }

  listSupported({ cycles }: Lifecycle): Cycle[] {
    return cycles.filter((cycle) => this.judge(cycle) !== "ended" && (cycle.released ?? "") <= this.today);
  }

  /** The nearest supported cycle above a version, and if possible one that is not about to end. */
  findNext({ lifecycle }: Standing, version: string): Cycle | undefined {
    const above = this.listSupported(lifecycle)
      .filter((cycle) => isNumbered(cycle) && compareNumbers(readNumbers(cycle.name), readNumbers(version)) > 0)
      .sort((a, b) => compareNumbers(readNumbers(a.name), readNumbers(b.name)));
    return above.find((cycle) => this.judge(cycle) === "supported") ?? above.at(-1);
  }

  private findAnew(item: Item, software: Software): Standing | undefined {
    const { distro } = software.system ?? {};
    if (distro?.release) {
      const [system] = this.products.findSystem(distro);
      const standing = system && this.place(system, "", distro.release);
      return standing && { ...standing, release: distro.release };
    }
    const { version, upstream } = readInstalled(item);
    // A distribution goes on fixing its builds after their makers have stopped.
    if (upstream !== null && upstream !== version) return undefined;
    const title = [item.product ?? parseCpe(item.cpe ?? "")?.product, item.version].join(" ");
    const standings = this.products.find(item, software).flatMap((one) => this.place(one, title, version) ?? []);
    const [first] = standings.toSorted((a, b) => Number(a.cycles.length === 0) - Number(b.cycles.length === 0));
    return first;
  }

  private place(lifecycle: Lifecycle, title: string, version: string | null): Standing | undefined {
    const cycles = findCycles(lifecycle, title, version);
    if (cycles.length === 0) {
      const oldest = findOldestAbove(lifecycle, version);
      return oldest && this.judge(oldest) === "ended" ? { lifecycle, cycles, status: "ended" } : undefined;
    }
    const [status = "unknown", ...others] = new Set(cycles.map((cycle) => this.judge(cycle)));
    return { lifecycle, cycles, status: others.length > 0 ? "unknown" : status };
  }

  private judge({ ends }: Cycle): SupportStatus {
    if (typeof ends === "boolean") return ends ? "ended" : "supported";
    if (ends <= this.today) return "ended";
    return ends <= this.soon ? "ending" : "supported";
  }
}
