import { quote } from "../../../records/text.js";
import type { InventoryItem } from "../item.js";
import { listLines, makeLocal, makePackage, refuse, type TextFile, withProject, withWarnings } from "../reader.js";

interface Directive {
  verb: string;
  words: string[];
  place: string;
  isIndirect?: boolean;
}

const VERBS = ["module", "go", "toolchain", "godebug", "require", "replace", "exclude", "retract", "tool", "ignore"];

/** Each line of a block such as `require ( … )` becomes a directive of its own. */
function listDirectives(file: TextFile): Directive[] {
  const directives: Directive[] = [];
  let block: Omit<Directive, "words"> | undefined;
  for (const { text, place } of listLines(file)) {
    const words = text.replace(/\/\/.*/, "").match(/[()]|[^\s"`()]+/g) ?? [];
    const [first, ...rest] = words;
    if (first === undefined) continue;
    const isIndirect = /\/\/\s*indirect(?:;|$)/.test(text);
    if (block && first === ")") block = undefined;
    else if (block) directives.push({ verb: block.verb, words, place, isIndirect });
    else if (rest[0] !== "(") directives.push({ verb: first, words: rest, place, isIndirect });
    else if (rest[1] !== ")") block = { verb: first, place };
  }
  if (block) refuse(block.place, "this block never closes; copy the file again");
  return directives;
}

const readToolchain = ({ verb, words }: Directive): string | undefined =>
  verb === "toolchain" ? /^go(\d[\w.]*)/.exec(words[0] ?? "")?.[1] : undefined;

/** The `go` line is only the oldest version that may build the module. With none, Go assumes 1.16. */
function listGaps(directives: Directive[], name: string): string[] {
  const language = directives.find(({ verb }) => verb === "go")?.words[0] ?? "1.16";
  const gaps: string[] = [];
  if (!directives.some(readToolchain)) {
    gaps.push(
      "it has no toolchain line, so Go's standard library is not checked; name the Go that builds it, with: go get toolchain@VERSION",
    );
  }
  if (/^1\.(?:\d|1[0-6])(?!\d)/.test(language) && directives.some(({ verb }) => verb === "require")) {
    gaps.push(
      `for go ${language} it does not list all indirect modules, so those are not checked; add them with: go mod tidy -go=1.17`,
    );
  }
  return gaps.map((gap) => `${name}: ${gap}`);
}

/** A replacement stands where it is written, since that is the line to change. */
export function readGoMod(file: TextFile): InventoryItem[] {
  const directives = listDirectives(file);
  const replacements = new Map<string, Directive>();
  for (const directive of directives.filter(({ verb }) => verb === "replace")) {
    const [from = "", to = ""] = directive.words.join(" ").split(/ ?=> ?/);
    replacements.set(from, { ...directive, words: to.split(" ") });
  }
  const items = directives.flatMap(({ verb, words, place, isIndirect }): InventoryItem | InventoryItem[] => {
    const toolchain = readToolchain({ verb, words, place });
    if (toolchain) return ["stdlib", "toolchain"].map((name) => makePackage("golang", name, toolchain, place));
    if (verb !== "require" && VERBS.includes(verb)) return [];
    const [path, version, surplus] = words;
    if (verb !== "require" || !path || !version || surplus) {
      return {
        place,
        problem: `${quote([verb, ...words].join(" "))} is not a line such as require example.com/a v1.2.3`,
      };
    }
    const replacement = replacements.get(`${path} ${version}`) ?? replacements.get(path);
    if (replacement === undefined) return { ...makePackage("golang", path, version, place), direct: !isIndirect };
    const [newPath = "", newVersion] = replacement.words;
    if (newVersion === undefined) return makeLocal(path, undefined, place);
    return [
      { product: path, place, unchecked: "it is replaced, and its replacement is checked" },
      { ...makePackage("golang", newPath, newVersion, replacement.place), direct: !isIndirect },
    ];
  });
  const module = directives.find(({ verb }) => verb === "module");
  // A module that needs nothing still needs the warnings.
  if (module && items.length === 0) items.push(makeLocal(module.words.join(" "), undefined, module.place));
  return withProject(withWarnings(items, listGaps(directives, file.name)), "golang", module?.words[0]);
}
