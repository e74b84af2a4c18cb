import { describeRest, disarm } from "./chat.js";
import { type Change, formatHeading, formatOpening, type WatchedRelease } from "./events.js";

/** Slack splits a message of over 4,000 characters. This leaves room for the last line. */
const MAX_MESSAGE_CHARACTERS = 3700;
/** Mattermost ignores `mrkdwn`, and always reads Markdown. */
const MARKUP: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "[": "(", "]": ")", "`": "'" };

/** One message for Slack or Mattermost: the most urgent changes, and a count of those that do not fit. */
export function formatSlackMessage(release: WatchedRelease | null, changes: readonly Change[]): object {
  let text = disarm(`sealfeed: ${formatOpening(release, changes)}`, MARKUP);
  for (const [index, change] of changes.entries()) {
    const entry = `\n\n• ${disarm(formatHeading(change), MARKUP)}\n${disarm(change.summary, MARKUP)}`;
    if (text.length + entry.length > MAX_MESSAGE_CHARACTERS) {
      text += `\n\n${describeRest(changes.slice(index))}`;
      break;
    }
    text += entry;
  }
  return { text, mrkdwn: false, unfurl_links: false, unfurl_media: false };
}
