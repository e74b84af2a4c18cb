import { CLOCK_SKEW_MS, DAY_MS, STALE_SOURCE_DAYS } from "../../../../build/limits.js";
import { formatCount } from "../../../../build/progress.js";
import type { OpenHost } from "../../protocol.js";
import { Notice } from "../../shared/blocks.js";
import { isRefusal } from "../feed/failures.js";
import { ago, minute } from "../format.js";
import { nameSource } from "../plain-words.js";

export function isOld(updatedAt: string): boolean {
  return Date.now() - Date.parse(updatedAt) > STALE_SOURCE_DAYS * DAY_MS;
}

/**
 * Heads every view: that it was verified, how old it is, and any reason to doubt that it is current.
 * The stylesheet shows `pending` in place of `passed` while any part of the view is awaited.
 */
export function Seal({ host: { builtAt, release }, failure }: { host: OpenHost; failure: unknown }) {
  const isAhead = Date.parse(builtAt) > Date.now() + CLOCK_SKEW_MS;
  const hasExpired = Date.parse(release.expires_at) <= Date.now();
  const old = release.sources.flatMap(({ name, updated_at }) =>
    updated_at !== null && isOld(updated_at) ? [`${nameSource(name)} (${ago(updated_at)})`] : [],
  );
  const incomplete = release.sources.flatMap(({ name, missing }) => (missing ? [nameSource(name)] : []));
  const warnings = [
    release.sample && ["This feed is a sample.", "It has a few example records, and says nothing of what is safe."],
    hasExpired && [`This release expired ${ago(release.expires_at)}.`, "It may lack newer threats."],
    isAhead && ["This release is dated in the future.", "Check your clock and the publisher's."],
    incomplete.length > 0 && ["Some sources are incomplete.", `Only partly imported: ${incomplete.join(", ")}.`],
    old.length > 0 && ["Some sources are out of date.", `Last updated: ${old.join(", ")}.`],
  ].filter((warning) => Array.isArray(warning));
  return (
    <>
      <p class="seal">
        {failure === undefined ? (
          <>
            <strong class="passed">Verified in your browser</strong>
            <strong class="pending">Verifying in your browser</strong>
          </>
        ) : (
          <strong class="failed">{isRefusal(failure) ? "A check has failed" : "This page is incomplete"}</strong>
        )}
        {` · Release ${formatCount(release.number)}, built ${isAhead ? minute(builtAt) : ago(builtAt)} · `}
        <a href="#/trust">What this proves</a>
      </p>
      {warnings.map(([title, text]) => (
        <Notice tone="warning">
          <strong>{title}</strong> {text}
        </Notice>
      ))}
    </>
  );
}
