import { describeRest, disarm } from "./chat.js";
import { type Change, formatHeading, formatOpening, type WatchedRelease } from "./events.js";

/**
 * Teams drops a card of over 28 KB, after it has answered 202, and counts more than was sent. This fits even at two
 * bytes a character, and with every other letter escaped as `\u00e7`.
 */
const MAX_CARD_CHARACTERS = 12_000;
/** `<at>` is a mention, and `{{DATE(…)}}` is worked out even in a text run. */
const MARKUP = { "<": "‹", ">": "›", "{": "(", "}": ")", "[": "(", "]": ")" };

/** Unlike a TextBlock, a text run is never read as Markdown. */
function makeLine(text: string, isHeading = false): object {
  const run = { type: "TextRun", text: disarm(text, MARKUP), weight: isHeading ? "Bolder" : "Default" };
  return { type: "RichTextBlock", spacing: isHeading ? "Medium" : "None", inlines: [run] };
}

const measure = (blocks: object[]): number => JSON.stringify(blocks).replace(/[^\w ,.:{}[\]"-]/g, "\\u0000").length;

/** One Adaptive Card for a Teams workflow: the most urgent changes, and a count of those that do not fit. */
export function formatTeamsMessage(release: WatchedRelease | null, changes: readonly Change[]): object {
  const body = [makeLine(`sealfeed: ${formatOpening(release, changes)}`, true)];
  for (const [index, change] of changes.entries()) {
    const entry = [makeLine(formatHeading(change), true), makeLine(change.summary)];
    if (measure([...body, ...entry]) > MAX_CARD_CHARACTERS) {
      body.push(makeLine(describeRest(changes.slice(index)), true));
      break;
    }
    body.push(...entry);
  }
  const $schema = "http://adaptivecards.io/schemas/adaptive-card.json";
  const content = { type: "AdaptiveCard", $schema, version: "1.2", msteams: { width: "Full" }, body };
  return {
    type: "message",
    attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", contentUrl: null, content }],
  };
}
