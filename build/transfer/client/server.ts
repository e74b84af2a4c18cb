import * as z from "zod";
import { SealfeedError } from "../../errors.js";
import { CLOCK_SKEW_MS, MAX_PAGE_LIMIT } from "../../limits.js";
import type { Manifest } from "../../packet/frame.js";
import type { Aliases } from "../../records/aliases.js";
import { gangResolver } from "../../records/gangs.js";
import { quote } from "../../records/text.js";
import { formatParameters } from "../../replies/parameters.js";
import { makeReader } from "../../replies/reader.js";
import { type Ask, parseData, type Question, ROUTES, type RoutePath } from "../../replies/routes.js";
import type { ReleaseFacts } from "../../trust/presented.js";
import { describeRelease } from "../../trust/presented.js";
import { aboutAsync } from "../../trust/shape.js";

/** What a reply repeats of its question. */
const echoSchema = z
  .object({
    id: z.string(),
    slug: z.string(),
    by: z.string(),
    cursor: z.string(),
    page: z.int(),
    limit: z.int(),
    query: z.looseObject({ gang: z.array(z.string()).optional() }),
  })
  .partial();

type GangSlug = (name: string) => string;

/**
 * A server's REST API, with each reply checked against its question. Without that, whoever sits in between could answer
 * a question about one product with the validly signed empty list of another.
 */
export class Server {
  private knownGangs: GangSlug | undefined;

  /** `fetchManifest` gets what lies below /api/v1/intel/, and verifies its signature and kind. */
  constructor(private readonly fetchManifest: (target: string, kind: string) => Promise<Manifest>) {}

  readonly ask: Ask = async (question) => (await this.askDated(question)).data;

  async askDated<Path extends RoutePath>({ route, id: typed = "", parameters = {} }: Question<Path>) {
    const { kind, normaliseId, answers } = ROUTES[route];
    const id = normaliseId?.(typed) ?? typed;
    const path = route.replace(/\{\w+\}/, () => encodeSegment(id));
    const query = formatParameters(parameters);
    const target = query ? `${path}?${query}` : path;
    const manifest = await aboutAsync(path, () => this.fetchManifest(target, kind));
    const data = parseData(route, manifest.data);

    // Around midnight the host's clock may give a relative date another day than ours.
    const times = [Date.now() - CLOCK_SKEW_MS, Date.now() + CLOCK_SKEW_MS];
    const fits = (gangSlug: GangSlug) => times.some((now) => answers(data, { id, parameters }, { now, gangSlug }));
    const echo = echoSchema.safeParse(data).data ?? {};
    const slugs = echo.slug ? [echo.slug] : (echo.query?.gang ?? []);
    if (await this.fitsWithGangs(slugs, fits)) return { data, generatedAt: manifest.generated_at };
    const advice = "a cache or proxy may be mixing up replies";
    throw new SealfeedError("wrong_answer", `${target}: the reply answers ${JSON.stringify(echo)}; ${advice}`);
  }

  async readRelease(): Promise<ReleaseFacts> {
    return describeRelease(await aboutAsync("release", () => this.fetchManifest("release", "release")));
  }

  /** A reply names gangs by slug. Only when the question used an alias are the feed's own names fetched to tell. */
  private async fitsWithGangs(slugs: string[], fits: (gangSlug: GangSlug) => boolean): Promise<boolean> {
    if (fits(gangResolver(slugs.map((slug) => ({ slug, names: [] }))))) return true;
    if (slugs.length === 0) return false;
    if (this.knownGangs && fits(this.knownGangs)) return true;
    this.knownGangs = gangResolver(await this.readGangNames());
    return fits(this.knownGangs);
  }

  private async readGangNames(): Promise<Aliases["gangs"]> {
    const gangs: Aliases["gangs"] = [];
    for await (const { items } of makeReader(this.ask).pages("gangs", { limit: MAX_PAGE_LIMIT })) {
      gangs.push(...items.map(({ slug, name, aliases }) => ({ slug, names: [name, ...aliases] })));
    }
    return [...gangs, ...(await this.readRelease()).release.aliases.gangs];
  }
}

function encodeSegment(id: string): string {
  if (/^[.\s]*$/.test(id)) throw new SealfeedError("invalid_parameter", `${quote(id)} is not an id or a name`);
  return encodeURIComponent(id.toWellFormed());
}
