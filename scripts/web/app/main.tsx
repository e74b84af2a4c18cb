import { render } from "preact";
import { hasCode } from "../../../build/errors.js";
import { MINUTE_MS } from "../../../build/limits.js";
import { App } from "./app.js";
import { failures, isRefusal } from "./feed/failures.js";
import { feed, forgetAnswers } from "./feed/feed.js";
import { followAddress } from "./navigation.js";

/** How long a release, and all that was read under it, is used before the host is asked again. */
const KEEP_MS = 5 * MINUTE_MS;
const PROBE_EVERY_MS = 2000;
/** What a new key, a new release or an ended session looks like from a page that was opened before it. */
const SIGNS_OF_CHANGE = ["bad_signature", "conflict", "missing_key"];

let askedAt = Date.now();
/** The pages start afresh by themselves only once in a view, so that a lasting fault makes no loop. */
let hasRenewed = false;

function show(): void {
  render(<App hash={location.hash} failure={failures.worst} retry={retry} />, document.body);
}

function retry(): void {
  // A browser does not fetch a failed module again, and an upgrade renames them, so only a reload helps.
  if (failures.needsReload) isReachable().then((is) => is && location.reload());
  failures.worst = undefined;
  forgetAnswers();
  askedAt = Date.now();
  for (const repeat of [...failures.toRepeat]) repeat();
  show();
}

failures.onReport = (error) => {
  if (hasCode(error, "unavailable")) retryOnceReachable(error);
  if (hasRenewed || !hasCode(error, ...SIGNS_OF_CHANGE)) return show();
  hasRenewed = true;
  retry();
};

function isReachable(): Promise<boolean> {
  return fetch(".", { method: "HEAD", cache: "no-store" }).then(Boolean, () => false);
}

/** If the host answers at once, the connection is not the cause, and trying again is left to the reader. */
async function retryOnceReachable(error: unknown): Promise<void> {
  if (await isReachable()) return;
  do await new Promise((resolve) => setTimeout(resolve, PROBE_EVERY_MS));
  while (failures.worst === error && !(await isReachable()));
  if (failures.worst === error) retry();
}

document.body.replaceChildren();
followAddress(() => {
  hasRenewed = false;
  // A failed check stays on the seal from view to view. What only failed to arrive is asked for again.
  const isDue = failures.worst === undefined ? Date.now() - askedAt > KEEP_MS : !isRefusal(failures.worst);
  return isDue ? retry() : show();
});
// Coming back from signing in or out may restore the page as it was left.
addEventListener("pageshow", ({ persisted }) => persisted && retry());
// The reader may have signed in from another tab.
addEventListener("focus", async () => {
  const host = await feed.open().catch(() => undefined);
  if (host?.place !== "signed-out" && !hasCode(failures.worst, "missing_key")) return;
  hasRenewed = false;
  retry();
});
