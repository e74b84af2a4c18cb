import { quote } from "../../../records/text.js";
import { type Dependency, type GraphNode, traceGraph } from "../graph.js";
import type { InventoryItem } from "../item.js";
import { listLines, makeLocal, makePackage, type TextFile } from "../reader.js";
import { checkLocked, readManifest } from "./declared.js";

/** What follows a hyphen is a platform: `nokogiri (1.16.5-x86_64-linux)`. */
const GEM = /^ {4}(\S+) \(([^-\s)]+)(?:-\S+)?\)$/;
const SOURCES = ["GEM", "GIT", "PATH", "PLUGIN SOURCE"];

/** A Gemfile is a program. Only a gem that is neither indented nor under a condition is sure to count. */
function listGems({ text }: TextFile): Dependency[] {
  const lines = text
    .split(/^(?:if|unless|case|=begin|__END__)\b/m, 1)
    .join()
    .matchAll(/^gem[ (]+["']([\w.-]+)["'](?!.*\b(?:if|unless)\b)/gm);
  return [...lines].map(([, name = ""]) => ({ name, id: name }));
}

function readGem(text: string, section: string, place: string): GraphNode {
  const [, name, version] = GEM.exec(text) ?? [];
  if (name === undefined) return { item: { place, problem: `${quote(text)} is not a gem such as "    rack (3.0.8)"` } };
  if (section === "PATH") return { item: makeLocal(name, version, place), declares: [] };
  return { item: makePackage("gem", name, version, place), ids: [name], needs: [] };
}

/** A source lists its gems indented by four spaces, and what each of them needs by six. */
export function readGemfileLock(file: TextFile): InventoryItem[] {
  const declares: Dependency[] = [];
  const nodes: GraphNode[] = [];
  let section = "";
  for (const { text, place } of listLines(file)) {
    const name = /[^\s!]+/.exec(text)?.[0] ?? "";
    if (/^[A-Z][A-Z ]+$/.test(text)) section = text;
    else if (section === "DEPENDENCIES") declares.push({ name, id: name });
    else if (!SOURCES.includes(section) || /^(?: {2}\w+:|#)/.test(text)) continue;
    else if (/^ {6}/.test(text)) {
      nodes.at(-1)?.needs?.push(name);
      nodes.at(-1)?.declares?.push({ name, id: name });
    } else nodes.push(readGem(text, section, place));
  }
  const project = readManifest(file, file.name.endsWith("gems.locked") ? "gems.rb" : "Gemfile", listGems);
  const locked = new Set(declares.map(({ name }) => name));
  return [...traceGraph([{ declares }, ...nodes]), ...checkLocked(file, project, ({ name }) => locked.has(name))];
}
