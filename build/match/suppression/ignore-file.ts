import { refuseNewerFormat, SealfeedError } from "../../errors.js";
import { isMapping } from "../../formats/shapes.js";
import { parseYamlAsText } from "../../formats/yaml.js";
import { DAY_MS } from "../../limits.js";
import { namesField } from "../../merge/curated/field-names.js";
import { describeIssues, listField, needs, objectField, Refusal, scalar } from "../../merge/curated/shapes.js";
import { count, line } from "../../merge/curated/values.js";
import { normaliseCveId, RECORD_ID } from "../../records/ids.js";
import { parseTime } from "../../records/time.js";

/** A risk that somebody has accepted. */
export interface IgnoreRule {
  place: string;
  /** Without one, the rule is for every finding of its items. */
  id?: string | undefined;
  reason: string;
  /** The items that it is limited to. */
  items?: string[] | undefined;
  /** As it was written, and the first moment at which the rule no longer holds. */
  until?: { text: string; time: number } | undefined;
}

const IGNORE_FORMAT = 1;
/** A rule's path is `ignore[3]`, which its line number makes needless in a message. */
const RULE_DEPTH = 2;

const flawId = scalar(
  (text) =>
    normaliseCveId(text) ??
    (RECORD_ID.test(text) && !/^cve/i.test(text) ? text : new Refusal("is not one id such as CVE-2024-3094")),
);
const until = scalar((text) => {
  const time = parseTime(text);
  if (time === null) return new Refusal("is not a date such as 2026-03-31");
  return { text, time: text.includes(":") ? time : time + DAY_MS };
});
const ruleSchema = objectField({ id: flawId, reason: line, item: listField(line, /\n/), until }, "id")
  .transform((rule, context) => (rule.item ? rule : needs<typeof rule, "id">("id")(rule, context)))
  .transform(needs("reason"));
const fileSchema = objectField({ format: count, ignore: listField(ruleSchema) });

/** To the curated fields a blank is no value, which here would widen a rule to every item or every flaw. */
function findBlanks(rules: unknown[]): { path: PropertyKey[]; message: string }[] {
  return rules.flatMap((rule, index) =>
    Object.entries(isMapping(rule) ? rule : {}).flatMap(([key, value]) => {
      const field = ["item", "id"].find((name) => namesField(key, name));
      const isBlank = field !== undefined && !listField(line, /\n/).safeParse(value).data?.length;
      return isBlank ? { path: ["ignore", index, key], message: `${field} names nothing; name one, or remove it` } : [];
    }),
  );
}

/** Reads a YAML list of rules, which may stand under `ignore`. It names the line of every problem. */
export function readIgnoreRules(text: string, file: string): IgnoreRule[] {
  const problems: string[] = [];
  const rules = parseYamlAsText(text, namesField).flatMap(({ value, findLine, problems: syntax }) => {
    problems.push(...syntax.map((problem) => `${file}:${problem.line}: ${problem.message}`));
    if (!value) return [];
    const isWrapped = isMapping(value) && ("ignore" in value || "format" in value);
    if (isWrapped) refuseNewerFormat(file, Number(value.format), IGNORE_FORMAT);
    const placeOf = (path: PropertyKey[]): string => `${file}:${findLine(isWrapped ? path : path.slice(1))}`;
    const result = fileSchema.safeParse(isWrapped ? value : { ignore: value });
    const issues = result.error
      ? describeIssues(result.error, RULE_DEPTH)
      : findBlanks([isWrapped ? value.ignore : value].flat());
    for (const { path, message } of issues) {
      problems.push(`${placeOf(path)}: ${message}`);
    }
    return (result.data?.ignore ?? []).map(({ id, reason, item, until }, index) => {
      return { place: placeOf(["ignore", index]), id, reason, items: item, until };
    });
  });
  if (problems.length > 0) throw new SealfeedError("invalid_input", problems.join("\n"));
  return rules;
}
