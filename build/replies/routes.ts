import type * as z from "zod";
import { SealfeedError } from "../errors.js";
import { finishAsync, given, type Work } from "../index/work.js";
import { canonicalBytes, canonicalText } from "../packet/canonical.js";
import { pagePath } from "../packet/paths.js";
import { normaliseCveId } from "../records/ids.js";
import {
  advisorySchema,
  breachSchema,
  cveSchema,
  incidentSchema,
  lifecycleSchema,
  newsSchema,
} from "../records/schemas.js";
import { publicKeySchema } from "../trust/certificate.js";
import { type ListName, type Release, releaseSchema } from "../trust/release.js";
import { parseShape } from "../trust/shape.js";
import { type OpenRelease, parseReply, type Reply } from "./answers.js";
import { changesReply, isChangesPageOf } from "./changes.js";
import { type RequestContext, readListRequest } from "./filters.js";
import { gangReply } from "./gang.js";
import { listReply } from "./lists.js";
import {
  type CountedList,
  changesParametersSchema,
  formatParameters,
  LIST_PARAMETERS,
  noParametersSchema,
  type Parameters,
  STATS_PARAMETERS,
} from "./parameters.js";
import {
  changesPageSchema,
  changesSchema,
  gangDetailSchema,
  LIST_DATA,
  LIST_TYPES,
  type ListPage,
  type PlainDetailType,
  type Stats,
  snapshotSchema,
  statsSchema,
} from "./schemas.js";
import { readStatsRequest, statsReply } from "./stats.js";

// Every question that a feed answers. REST, OpenAPI, MCP, the library, the client, the commands and the web pages all
// read this table, so a new route is one row.

/** Who may read something from `serve`: an API key with one permission, any API key, or everybody. */
export type Access = "Akış" | "Detay" | "Değişiklikler" | "Tam kopya" | "any" | "open";

export interface Question<Path extends RoutePath = RoutePath> extends Partial<Inputs> {
  route: Path;
}

interface Inputs {
  /** What fills the braces of the route's path. */
  id: string;
  parameters: Parameters;
  /** A list's page length, free of the API's cap. No server takes it from a caller. */
  rows?: number | undefined;
}

export interface Route<Data = unknown> {
  summary: string;
  access: Access;
  parameters: z.ZodObject;
  /** The `kind` of the reply's packet, and the shape of its `data`. */
  kind: string;
  data: z.ZodType<Data>;
  /** What OpenAPI shows in place of `data`. */
  documentedData?: z.ZodType;
  /** The reply is one stored record, and needs no query. */
  recordType?: PlainDetailType;
  /** The spelling of an id that a static host knows. */
  normaliseId?(id: string): string;
  /** Absent for a file that is only ever sent as it is stored. */
  reply?(open: OpenRelease, inputs: Inputs, now: number): Work<Reply>;
  /** Whether a server's reply answers these inputs. A signature shows who made a reply, not what for. */
  answers(data: Data, inputs: Inputs, context: RequestContext): boolean;
}

const TABLE = {
  cves: list("cves", "Vulnerabilities, newest first"),
  "cves/{id}": {
    ...record("cve", cveSchema, "Detay", "The full record of one vulnerability"),
    normaliseId: (id: string) => normaliseCveId(id) ?? id,
  },
  products: list("products", "Vendor and product names, with their counts of vulnerabilities"),
  advisories: list("advisories", "Threat advisories, newest first"),
  "advisories/{id}": record("advisory", advisorySchema, "Detay", "One threat advisory"),
  news: list("news", "Security news, newest first"),
  "news/{id}": record("news", newsSchema, "Akış", "One news item"),
  incidents: list("incidents", "Ransomware leak announcements, newest first"),
  "incidents/{id}": record("incident", incidentSchema, "Akış", "One leak announcement"),
  breaches: list("breaches", "Official breach notices, newest first"),
  "breaches/{id}": record("breach", breachSchema, "Akış", "One breach notice"),
  gangs: list("gangs", "Ransomware gangs, the most recently active first"),
  "gangs/{slug}": route({
    summary: "One gang, with its vulnerabilities and latest leaks",
    access: "Akış",
    parameters: noParametersSchema,
    kind: "gang_detail",
    data: gangDetailSchema,
    reply: ({ catalogue }, { id }) => gangReply(catalogue, id),
    answers: ({ slug }, { id }, { gangSlug }) => slug === gangSlug(id),
  }),
  lifecycles: list("lifecycles", "Products, with the days on which their support ends"),
  "lifecycles/{id}": record("lifecycle", lifecycleSchema, "Akış", "When support ends for each cycle of one product"),
  "stats/cves": stats("cves", "vulnerabilities"),
  "stats/advisories": stats("advisories", "advisories"),
  "stats/news": stats("news", "news items"),
  "stats/incidents": stats("incidents", "leak announcements"),
  "stats/breaches": stats("breaches", "breach notices"),
  changes: route({
    summary: "The records that changed after a cursor",
    access: "Değişiklikler",
    parameters: changesParametersSchema,
    kind: "changes",
    data: changesPageSchema,
    documentedData: changesSchema,
    *reply(open, { parameters }) {
      return changesReply(yield* open.readLog(), parameters);
    },
    answers: (page, { parameters }) => isChangesPageOf(page, parameters),
  }),
  snapshot: file("snapshot", snapshotSchema, "Tam kopya", "The whole catalogue in one large packet"),
  release: route({
    ...file("release", releaseSchema, "any", "The release being served: its age, counts, sources and digests"),
    reply: ({ release, generatedAt }) => given({ kind: "release", generatedAt, data: [canonicalBytes(release)] }),
  }),
  "public-key": file("public_key", publicKeySchema, "open", "The key that verifies every reply"),
};

/** A path below /api/v1/intel. */
export type RoutePath = keyof typeof TABLE;
export type RouteData = { [Path in RoutePath]: z.infer<(typeof TABLE)[Path]["data"]> };
export const ROUTES: { [Path in RoutePath]: Route<RouteData[Path]> } = TABLE;

/** Answers any question, whether from a folder, a static host or a server. */
export type Ask = <Path extends RoutePath>(question: Question<Path>) => Promise<RouteData[Path]>;

/** `now`, in milliseconds, is for relative dates. */
export function replyTo(open: OpenRelease, question: Question, now = Date.now()): Work<Reply> {
  const { route, id = "", parameters = {}, rows } = question;
  const { reply } = ROUTES[route];
  if (!reply) throw new SealfeedError("usage", `${route} is a file; fetch it from a host`);
  return reply(open, { id, parameters, rows }, now);
}

export async function askRelease<Path extends RoutePath>(open: OpenRelease, question: Question<Path>) {
  return parseData(question.route, parseReply(await finishAsync(replyTo(open, question))));
}

/** Checks a reply's shape, and leaves out the fields that this version does not know. */
export function parseData<Path extends RoutePath>(route: Path, data: unknown): RouteData[Path] {
  return parseShape(ROUTES[route].data, data, `the reply of ${route}`);
}

/** Gives a row's functions the type of its data. */
function route<Data>(row: Route<Data>): Route<Data> {
  return row;
}

function list<Name extends ListName>(name: Name, summary: string): Route<ListPage<Name>> {
  return {
    summary,
    access: "Akış",
    parameters: LIST_PARAMETERS[name],
    kind: `${LIST_TYPES[name]}_list`,
    data: LIST_DATA[name],
    *reply({ catalogue, release }, { parameters, rows }, now) {
      const reply = yield* listReply(catalogue, name, parameters, now, rows);
      return { ...reply, path: findPagePath(release, name, parameters) };
    },
    answers({ page, limit, query }, { parameters }, context) {
      const asked = readListRequest(name, parameters, context);
      return isSame([page, limit, query], [asked.page, asked.limit, asked.understood]);
    },
  };
}

function stats(name: CountedList, subject: string): Route<Stats> {
  return {
    summary: `How many ${subject} have each value of a field`,
    access: "Akış",
    parameters: STATS_PARAMETERS[name],
    kind: "stats",
    data: statsSchema,
    reply: ({ catalogue }, { parameters }, now) => statsReply(catalogue, name, parameters, now),
    answers({ list, by, limit, query }, { parameters }, context) {
      const asked = readStatsRequest(name, parameters, context);
      return isSame([list, by, limit, query], [name, asked.by, asked.limit, asked.understood]);
    },
  };
}

function record<Data extends { id: string }>(
  type: PlainDetailType,
  data: z.ZodType<Data>,
  access: Access,
  summary: string,
): Route<Data> {
  return {
    ...file(`${type}_detail`, data, access, summary),
    recordType: type,
    normaliseId: (id) => id.trim(),
    reply: (open, { id }) => open.readDetail(type, id),
    answers: (found, { id }) => found.id.toLowerCase() === id.toLowerCase(),
  };
}

/** It takes no inputs, so its kind alone shows that it is the right reply. */
function file<Data>(kind: string, data: z.ZodType<Data>, access: Access, summary: string): Route<Data> {
  return { summary, access, parameters: noParametersSchema, kind, data, answers: () => true };
}

/** For example `pages/cves-kev/2` for `cves?kev=true&page=2`. */
function findPagePath(release: Release, name: ListName, { page = 1, ...filters }: Parameters): string | undefined {
  const query = formatParameters(filters);
  const set = release.pages.find((candidate) => candidate.list === name && candidate.query === query);
  return set && Number(page) <= set.depth ? pagePath(set.name, Number(page)) : undefined;
}

function isSame(answered: unknown, asked: unknown): boolean {
  return canonicalText(answered) === canonicalText(asked);
}
