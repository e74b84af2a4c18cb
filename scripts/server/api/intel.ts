import { API_PATH, SNAPSHOT_PATH } from "../../../build/disk/paths.js";
import { finish, type Work } from "../../../build/index/work.js";
import { splitPacket } from "../../../build/log/chunks.js";
import { formatAtom } from "../../../build/release/atom/feed.js";
import { FILE_KINDS, JSON_TYPE } from "../../../build/release/file-kinds.js";
import { type OpenRelease, parseReply, type Reply } from "../../../build/replies/answers.js";
import { pageReply } from "../../../build/replies/pages.js";
import { checkParameters, noParametersSchema } from "../../../build/replies/parameters.js";
import { readParameters } from "../../../build/replies/query-string.js";
import { type Question, ROUTES, type RoutePath, replyTo } from "../../../build/replies/routes.js";
import type { PlainDetailType } from "../../../build/replies/schemas.js";
import { listAtomSets } from "../../../build/replies/subscriptions.js";
import { type Context, type Resource, stateRelease } from "../context.js";
import { HttpError } from "../http/errors.js";
import type { Exchange } from "../http/exchange.js";
import { contentEtag, ETAG_CHARACTERS, PRIVATE, PUBLIC, sendBody } from "../http/send.js";
import type { Served } from "../releases.js";
import { replyInTurn } from "./ask.js";
import { sendSnapshot } from "./snapshot.js";

// The data routes. A reply that a build has signed is sent from its file. The server signs the rest, and whatever a
// build that is half-way has not yet written, to the same bytes.

/** These are sent as they are stored. */
const STORED: Partial<Record<RoutePath, Resource["answer"]>> = {
  snapshot: (context, exchange) => sendSnapshot(context, exchange, SNAPSHOT_PATH),
  release: ({ releases }, exchange) => sendPacket(exchange, releases.current().open.packets.release, PRIVATE),
  "public-key": ({ releases }, exchange) => sendPacket(exchange, releases.current().open.packets.publicKey, PUBLIC),
};

/** The route at a path below /api/v1/intel/. */
export function findRoute(requested: string): Resource | undefined {
  const folder = requested.slice(0, requested.indexOf("/") + 1);
  const withId = `${folder}{`;
  const route = Object.keys(ROUTES).find((path): path is RoutePath => path === requested || path.startsWith(withId));
  if (!route) return undefined;
  const { access, parameters, recordType } = ROUTES[route];
  const answer: Resource["answer"] = (context, exchange) => {
    if (parameters === noParametersSchema) refuseParameters(exchange);
    const id = requested.slice(folder.length);
    if (recordType) return sendRecord(context, exchange, recordType, { route, id });
    const sendStored = STORED[route];
    if (sendStored) return sendStored(context, exchange);
    const question = { route, id, parameters: readParameters(exchange.query) };
    return sendReply(context, exchange, (open) => replyTo(open, question, context.now()));
  };
  return { route: `/${API_PATH}/${route}`, access, answer };
}

/** Answers `pages/<name>/<n>`, if the release has that page. */
export function sendPage(context: Context, exchange: Exchange, path: string): Promise<void> {
  refuseParameters(exchange);
  const [, name, page] = path.split("/");
  return sendReply(context, exchange, function* ({ release, catalogue }) {
    const set = release.pages.find((candidate) => candidate.name === name);
    if (set && Number(page) <= set.depth) {
      const reply = yield* pageReply(catalogue, set, Number(page));
      if (page === "1" || parseReply<{ items: unknown[] }>(reply).items.length > 0) return { ...reply, path };
    }
    throw noSuchPage();
  });
}

/** Answers `pages/<name>/atom.xml` from the release, since the file may still hold a withdrawn claim while a build runs. */
export async function sendAtom(context: Context, exchange: Exchange, path: string): Promise<void> {
  refuseParameters(exchange);
  const [, name] = path.split("/");
  const { served, reply } = await replyInTurn(context, exchange, ({ release, catalogue }) => {
    const set = listAtomSets(release).find((candidate) => candidate.name === name);
    if (!set) throw noSuchPage();
    return formatAtom(catalogue, release, set);
  });
  stateRelease(exchange, served);
  await sendBody(exchange, { type: FILE_KINDS.atom.type(), etag: contentEtag([reply]), cacheControl: PRIVATE }, reply);
}

function noSuchPage(): HttpError {
  return new HttpError("not_found", `the release has no such page; /${API_PATH}/release lists its pages`);
}

/** One read of the log is too quick to need a turn. */
async function sendRecord({ releases }: Context, exchange: Exchange, type: PlainDetailType, question: Question) {
  const served = releases.current();
  const log = finish(served.open.readLog());
  const position = log.find(type, question.id ?? "");
  const presigned = position === undefined ? undefined : served.files.readDetail(type, log.entry(position));
  const packet = presigned ?? (await readOrSign(served, finish(replyTo(served.open, question))));
  // The signature already depends on nothing but the content and the key, so it serves as the ETag.
  const etag = `"${splitPacket(packet).signature.slice(0, ETAG_CHARACTERS)}"`;
  await sendBody(exchange, { type: JSON_TYPE, etag, cacheControl: PRIVATE }, packet);
}

async function sendReply(context: Context, exchange: Exchange, makeReply: (open: OpenRelease) => Work<Reply>) {
  const { served, reply } = await replyInTurn(context, exchange, makeReply);
  stateRelease(exchange, served);
  // Weak, and over the data alone: `generated_at` moves with any record of the type, and a poller wants to hear only
  // of its own answer.
  const etag = `W/${contentEtag([served.open.key.keyId, ...reply.data])}`;
  await sendBody(exchange, { type: JSON_TYPE, etag, cacheControl: PRIVATE }, () => readOrSign(served, reply));
}

async function readOrSign({ files, signer }: Served, reply: Reply): Promise<Buffer> {
  return (reply.path && files.read(reply.path, reply)) || signer.signPacketAsync(reply);
}

function sendPacket(exchange: Exchange, packet: Uint8Array, cacheControl: string): Promise<void> {
  return sendBody(exchange, { type: JSON_TYPE, etag: contentEtag([packet]), cacheControl }, packet);
}

/** A parameter that was passed over in silence would let the caller believe that it had been applied. */
function refuseParameters({ query }: Exchange): void {
  if (query !== "") checkParameters(noParametersSchema, readParameters(query));
}
