import { readWhole } from "../../disk/unpack.js";
import { hasCode, SealfeedError } from "../../errors.js";
import { PACKET_OVERHEAD_BYTES } from "../../packet/frame.js";
import { type PresentedPackets, readSigned } from "../../trust/presented.js";
import type { ChunkRef, Release } from "../../trust/release.js";
import type { Host } from "./host.js";
import { readOwnPackets, readUpstreamPackets, readWhenSettled } from "./packets.js";

/** Takes a batch of entries. None is trusted yet. */
type TakeEntries = (entries: Buffer[]) => void;

export interface Drop {
  name: string;
  /** `after` is the `seq` that its entries follow: 0 if it is whole. */
  readHeader(): Promise<{ presented: PresentedPackets; after: number }>;
  readEntries(presented: PresentedPackets, release: Release, after: number, take: TakeEntries): Promise<void>;
}

/** Where a release is fetched from. */
export type Origin = Host | Drop;

export const isDrop = (origin: Origin): origin is Drop => "readHeader" in origin;

/** The packets, unchecked. If a host's stay at odds, the caller's checks say how. */
export async function readPresented(origin: Origin): Promise<PresentedPackets> {
  if (isDrop(origin)) return (await origin.readHeader()).presented;
  return readWhenSettled(async (isLastTry) => {
    const presented = { own: await readOwnPackets(origin), upstream: await readUpstreamPackets(origin) };
    if (isLastTry || !isAtOdds(presented)) return presented;
    throw new SealfeedError("conflict", "the host's packets disagree");
  });
}

function isAtOdds({ own, upstream }: PresentedPackets): boolean {
  try {
    const { digest } = readSigned(own);
    return upstream !== undefined && readSigned(upstream).digest !== digest;
  } catch (error) {
    return hasCode(error, "bad_signature");
  }
}

/** Calls `use` with a chunk's packet, unpacked and unchecked. */
export function withChunk(
  host: Host,
  path: string,
  { size }: ChunkRef,
  use: (packet: Buffer) => unknown,
): Promise<unknown> {
  const maxBytes = size + PACKET_OVERHEAD_BYTES;
  return host.withFile(path, maxBytes, async (file) => use(await readWhole(file, maxBytes)));
}
