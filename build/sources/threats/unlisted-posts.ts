import { SealfeedError } from "../../errors.js";
import { formatCount, formatCounted } from "../../progress.js";
import { builtInGangSlug } from "../../records/derived-ids.js";
import type { ImportRun } from "../source.js";
import { isSharpShrink } from "../source.js";
import { postKey } from "./leak-posts.js";
import type { Claim, LeakLine, Listing } from "./lines.js";

// RansomLook does not announce that a post is private, removed or renamed: its replies just stop listing it.

/** Withdraws each claim whose posts are no longer listed, and brings back one that is listed again. */
export function applyListings(
  lines: Map<string, LeakLine>,
  incoming: ReadonlyMap<string, LeakLine>,
  { allowShrink }: Pick<ImportRun, "allowShrink">,
): void {
  const listings = [...lines.values()].filter((line) => "unread_gangs" in line);
  for (const { id } of listings) lines.delete(id);
  // A file may be older than the withdrawal, so only the tracker's own reply undoes one.
  for (const [id, line] of listings.length > 0 ? incoming : []) {
    if ("unlisted" in (lines.get(id) ?? {})) lines.set(id, line);
  }
  const listedMoments = new Set([...incoming.values()].flatMap(postKeys));
  for (const listing of listings) {
    const posts = findPosts(lines, listing);
    const unlisted = posts.filter(({ id, time }) => !postTimes(incoming.get(id)).includes(time));
    // A post that is listed under another name is no sign of an incomplete reply.
    const lost = unlisted.filter(({ gang, time }) => !listedMoments.has(postKey(gang, time)));
    if (!allowShrink) checkShrink(listing, lost.length, posts.length);
    for (const post of unlisted) removePost(lines, post);
  }
}

type StoredPost = Pick<Claim, "id" | "gang"> & { time: string };

function postTimes(line: LeakLine | undefined): string[] {
  return line && "victim" in line ? line.discovered : [];
}

function postKeys(line: LeakLine): string[] {
  if ("redacts" in line) return [postKey(line.gang, line.redacts)];
  return "victim" in line ? line.discovered.map((time) => postKey(line.gang, time)) : [];
}

/** The posts that a listing should hold. */
function findPosts(lines: ReadonlyMap<string, LeakLine>, { from, to, unread_gangs }: Listing): StoredPost[] {
  if (unread_gangs.includes(null)) return [];
  const unread = new Set(unread_gangs.map((gang) => gang && builtInGangSlug(gang)));
  return [...lines.values()].flatMap((line) => {
    const times = postTimes(line).filter((time) => from <= time && time.slice(0, 10) <= to);
    if (times.length === 0 || !("victim" in line) || unread.has(builtInGangSlug(line.gang))) return [];
    return times.map((time) => ({ id: line.id, gang: line.gang, time }));
  });
}

function checkShrink({ from, to }: Listing, lost: number, had: number): void {
  if (!isSharpShrink(lost, had)) return;
  const found = `its reply for ${from} to ${to} lacks ${formatCount(lost)} of ${formatCounted(had, "post")}`;
  throw new SealfeedError("shrink", `${found}, so it may be incomplete; if it is right, add --allow-shrink`);
}

/** A claim stands while any of its posts does. */
function removePost(lines: Map<string, LeakLine>, { id, time }: StoredPost): void {
  const claim = lines.get(id);
  if (!claim || !("victim" in claim)) return;
  const discovered = claim.discovered.filter((each) => each !== time);
  const [published_at] = discovered;
  lines.set(id, published_at ? { ...claim, published_at, discovered } : { id, withdrawn: true, unlisted: true });
}
