import * as z from "zod";
import { SealfeedError } from "../../../build/errors.js";
import { PUBLIC_KEY_PATH, UPSTREAM_PUBLIC_KEY_PATH, UPSTREAM_RELEASE_PATH } from "../../../build/packet/paths.js";
import { verifyPacket } from "../../../build/packet/verify.js";
import { type Ask, askRelease } from "../../../build/replies/routes.js";
import { Server } from "../../../build/transfer/client/server.js";
import { type CertifiedKey, readPublicKey } from "../../../build/trust/certificate.js";
import type { ReleaseFacts } from "../../../build/trust/presented.js";
import { readSigned } from "../../../build/trust/presented.js";
import type { Host, Publisher } from "../protocol.js";
import { askServer, fetchIfPresent, parseJson } from "./request.js";
import { movedOn, openSite } from "./site.js";

const sessionSchema = z.object({ signed_in: z.boolean() });

export interface Connected {
  host: Host;
  /** Both are absent until a server's visitor signs in. */
  ask?: Ask;
  releaseDigest?: string;
}

export async function fetchKey(): Promise<CertifiedKey> {
  const packet = await fetchIfPresent(PUBLIC_KEY_PATH);
  if (!packet) throw new SealfeedError("no_release", `the host has no ${PUBLIC_KEY_PATH}, or forbids it`);
  return readPublicKey(packet);
}

export async function connect(fetchingKey: Promise<CertifiedKey>): Promise<Connected> {
  const [place, key] = await Promise.all([findPlace(), fetchingKey]);
  if (place === "signed-out") return { host: { place, pin: key.pin } };
  const { ask, facts } = place === "static" ? await readStaticHost(key) : await readServer(key);
  const host = { place, pin: key.pin, release: facts.release, builtAt: facts.generatedAt };
  return { host, ask, releaseDigest: facts.digest };
}

async function readStaticHost({ pin }: CertifiedKey): Promise<{ ask: Ask; facts: ReleaseFacts }> {
  const feed = await openSite({ place: "static", pin });
  return { ask: (question) => feed.use((open) => askRelease(open, question)), facts: feed.current };
}

async function readServer({ publicKey }: CertifiedKey): Promise<{ ask: Ask; facts: ReleaseFacts }> {
  const server = new Server(async (target, kind) => verifyPacket(await askServer(target), publicKey, kind));
  const facts = await server.readRelease();
  const ask: Ask = async (question) => {
    const { data, generatedAt } = await server.askDated(question);
    // A reply is dated by its records' last change, so a later one is from a release that the seal does not name.
    if (generatedAt > facts.generatedAt && (await server.readRelease()).digest !== facts.digest) throw movedOn();
    return data;
  };
  return { ask, facts };
}

export async function findPublisher({ host, releaseDigest }: Connected): Promise<Publisher | undefined> {
  const packet = await fetchIfPresent(UPSTREAM_PUBLIC_KEY_PATH);
  // Some hosts answer every unknown address with a page.
  if (packet === undefined || parseJson(packet) === undefined) return undefined;
  const key = readPublicKey(packet);
  // `serve` gives the publisher's release only for an API key.
  if (host.place !== "static") return { pin: key.pin, vouches: false };
  const release = await fetchIfPresent(UPSTREAM_RELEASE_PATH);
  if (release && readSigned({ publicKey: packet, release }).digest === releaseDigest) {
    return { pin: key.pin, vouches: true };
  }
  throw new SealfeedError("digest_mismatch", "this mirror's release is not the one that its publisher signed");
}

/** A host that fails to answer is an error, and is never taken for a static one. It costs nothing of a quota. */
async function findPlace(): Promise<Host["place"]> {
  const bytes = await fetchIfPresent("account/session");
  const session = bytes && sessionSchema.safeParse(parseJson(bytes)).data;
  if (!session) return "static";
  return session.signed_in ? "signed-in" : "signed-out";
}
