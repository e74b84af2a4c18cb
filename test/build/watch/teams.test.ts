import { join } from "node:path";
import { expect, it } from "vitest";
import { readWatchSettings } from "../../../build/watch/settings.js";
import { formatTeamsMessage } from "../../../build/watch/teams.js";
import { deliver } from "../../../build/watch/webhooks.js";
import { tempFolder } from "../../support/folders.js";

const change = (summary) => ({ kind: "leak_claim", id: "i1", subjects: ["Initech"], summary, urgency: "high" });
const readLines = (message) => message.attachments[0].content.body.map(({ inlines }) => inlines[0].text);

function readWebhook(webhook) {
  const folder = tempFolder({ "watch.yaml": { organisations: "Initech", notify: webhook } });
  return readWatchSettings(join(folder, "watch.yaml"), {}).notify[0];
}

it("posts an Adaptive Card in which record text is neither Markdown, a mention, a link nor a date", async () => {
  const text = "**a** <at>All</at> @all [x](https://evil.com) {{DATE(2024-01-01T00:00:00Z)}}";
  let message = null;
  const http = {
    async request(_, { body }) {
      message = JSON.parse(body);
      return 202;
    },
  };
  await deliver(http, readWebhook({ webhook: "http://127.0.0.1/", format: "Teams" }), null, [change(text)]);
  expect(message).toMatchObject({
    type: "message",
    attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", content: { type: "AdaptiveCard" } }],
  });
  const types = message.attachments[0].content.body.flatMap(({ type, inlines }) => [type, inlines[0].type]);
  expect(new Set(types)).toEqual(new Set(["RichTextBlock", "TextRun"]));
  expect(readLines(message).at(-1)).toBe(
    "**a** ‹at›All‹/at› ＠all (x)(https[:]//evil[.]com) ((DATE(2024-01-01T00:00:00Z)))",
  );
});

it.each(["a", '"', "漢", "😀"])(
  "keeps a flood of %s under 28 KB however it is counted, and counts the rest",
  (sign) => {
    const message = formatTeamsMessage(null, Array(5000).fill(change(sign.repeat(2000))));
    expect(2 * JSON.stringify(message).replace(/[^ -~]/g, "\\u0000").length).toBeLessThan(28_000);
    const lines = readLines(message);
    const shown = lines.filter((line) => line.startsWith("Leak claim")).length;
    expect(shown).toBeGreaterThan(0);
    expect(lines.at(-1)).toContain(`… and ${(5000 - shown).toLocaleString("en")} events`);
  },
);

it("asks for the format of an address that may be Teams, which would accept JSON and drop it", () => {
  const webhook = "https://made-up.environment.api.powerplatform.com:443/s3cret";
  expect(() => readWebhook({ webhook })).toThrow("format: teams");
  expect(readWebhook({ webhook, format: "json" }).format).toBe("json");
});
