import { cleanText } from "../../records/text.js";

// `verify` compares these bytes, so they must not change with a library's version.

/** What XML 1.0 cannot hold, beside the control characters. */
const NONCHARACTERS = /[\ufffe\uffff]/g;

/** An element with text, or with the elements that these functions made. */
export function element(name: string, content: string | string[], attributes: Record<string, string> = {}): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escapeXml(value)}"`);
  const inner = typeof content === "string" ? escapeXml(content) : content.join("");
  const start = name + written.join("");
  return inner === "" ? `<${start}/>\n` : `<${start}>${inner}</${name}>\n`;
}

function escapeXml(text: string): string {
  const allowed = cleanText(text).replace(NONCHARACTERS, "");
  return allowed.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
