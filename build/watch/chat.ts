import { parse } from "tldts";
import { cleanLine } from "../records/text.js";
import { type Change, countEvents } from "./events.js";

// What the messages for chats share.

const MAX_LINE_CHARACTERS = 600;

/**
 * Criminals write some of this text, and chats ping a bare @name and make links of addresses. So the chat's markup is
 * replaced, and addresses are defanged as analysts do: `evil[.]com`.
 */
export function disarm(text: string, markup: Record<string, string>): string {
  const line = cleanLine(text);
  const cut = line.length > MAX_LINE_CHARACTERS ? `${line.slice(0, MAX_LINE_CHARACTERS).toWellFormed()}…` : line;
  return cut
    .replace(/\W/g, (sign) => markup[sign] ?? sign)
    .replace(/@(?!\d)/g, "＠")
    .replaceAll("://", "[:]//")
    .replace(/[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+/gu, (host) =>
      /^www\d*\./i.test(host) || parse(host).isIcann ? host.replaceAll(".", "[.]") : host,
    );
}

/** The last line of a message that has no room for these changes. */
export function describeRest(changes: readonly Change[]): string {
  return `… and ${countEvents(changes)} more, none more urgent. The output of sealfeed watch has them.`;
}
