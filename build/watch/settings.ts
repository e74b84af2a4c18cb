import { statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { normalizeEncoding } from "@exodus/bytes/encoding-lite.js";
import * as z from "zod";
import { readIfPresent } from "../disk/files.js";
import { SealfeedError } from "../errors.js";
import { decodeText } from "../formats/text.js";
import { parseYamlSettings } from "../formats/yaml.js";
import { domainInName } from "../records/domains.js";
import { normaliseDomain } from "../records/host-names.js";
import { listDomainsIn } from "../records/organisations.js";
import { cleanLine, quote } from "../records/text.js";
import type { Environment } from "../transfer/dispatcher.js";
import { LIST_NAMES } from "../trust/release.js";
import { splitNames } from "./organisation-names.js";

const SETTINGS_FORMAT = 1;
const AS_WRITTEN = ["organisations", "inventories", "exclude"];

const isScalar = (value: unknown) => typeof value === "string" || typeof value === "number";
const text = z.preprocess(
  (value) => (isScalar(value) ? cleanLine(String(value)) : value),
  z.string("give text").min(1, "give text"),
);
/** One may stand without the brackets of a list. */
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item)).default([]);
/** Bare text stands for the main field. */
const shortFor = <Fields extends z.ZodType>(field: string, fields: Fields) =>
  z.preprocess((value) => (isScalar(value) ? { [field]: value } : value), fields);

const SEVERAL_NAMES = 'this may be several names; give each a line of its own that starts with "- ", even if it is one';
/** A program that writes YAML wraps a long name, but never this early in a line. */
const SHORT_LINE = /^ *\S.{0,44}\n\s*\S/m;
const nameSchema = z
  .unknown()
  .refine((value) => typeof value !== "string" || !SHORT_LINE.test(value), SEVERAL_NAMES)
  .pipe(text);
/** Outside a list, nothing tells `Acme, Initech` from `Stone, Avant & Daniels`. */
const namesOf = <Item extends z.ZodType>(item: Item) =>
  z
    .unknown()
    .refine((value) => typeof value !== "string" || splitNames(value).length < 2, SEVERAL_NAMES)
    .pipe(listOf(item))
    .default([]);

const domainSchema = text.transform((given, context) => {
  const domain = normaliseDomain(given.replace(/^(?:\*?\.|@)/, ""));
  if (domain === null)
    context.addIssue(`${quote(given)} is not one domain; write a list such as [acme.example, acme.test]`);
  return domain ?? "";
});

/** Of an address only the host counts, and not what its path may hold. */
function findDomains(name: string): string[] {
  const whole = domainInName(name);
  return whole === null ? listDomainsIn(name) : [whole];
}

const organisationSchema = z
  .strictObject({ name: nameSchema.optional(), aliases: namesOf(nameSchema), domains: listOf(domainSchema) })
  .transform(({ name, aliases, domains }, context) => {
    const label = name ?? aliases[0] ?? domains[0];
    if (label === undefined) context.addIssue("give a name or domains");
    const given = [...(name === undefined ? [] : [name]), ...aliases];
    const names = given.filter((each) => domainInName(each) === null);
    return { label: label ?? "", names, domains: [...domains, ...given.flatMap(findDomains)] };
  });

const querySchema = z
  .object({ in: z.enum(LIST_NAMES).exclude(["products", "lifecycles"]).default("cves") })
  .catchall(z.union([z.string(), z.number(), z.boolean(), z.array(text).transform((values) => values.join(","))]));

const isWebAddress = (url: string): boolean => /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);

const TEAMS_HOST = /\.(?:api\.powerplatform|logic\.azure|webhook\.office)\.com$/;

function makeWebhookSchema(env: Environment) {
  return z
    .strictObject({
      webhook: text.optional(),
      webhook_env: text.pipe(z.string().regex(/^\w+$/, "give the name of a variable, without $")).optional(),
      format: text
        .pipe(z.string().toLowerCase())
        .pipe(z.enum(["slack", "teams", "json"], "give slack (Mattermost takes it too), teams or json"))
        .optional(),
    })
    .transform(({ webhook, webhook_env: variable, format }, context) => {
      const url = (variable === undefined ? webhook : env[variable]?.trim()) ?? "";
      if ((webhook === undefined) === (variable === undefined)) context.addIssue("give either webhook or webhook_env");
      else if (url === "")
        context.addIssue(`the variable ${variable} is not set; cron does not read your shell's profile`);
      else if (!isWebAddress(url)) context.addIssue(`${variable ?? "webhook"} is not an http(s) address`);
      else if (format === undefined && TEAMS_HOST.test(new URL(url).hostname))
        context.addIssue(
          "Teams accepts plain JSON and then drops it; add format: teams, or format: json for a flow of your own",
        );
      return { url, format: format ?? "json" };
    });
}

function makeSettingsSchema(folder: string, env: Environment) {
  const path = text.transform((given) => (isAbsolute(given) ? given : join(folder, given)));
  return z.strictObject({
    format: z.literal(SETTINGS_FORMAT).optional(),
    inventories: listOf(
      shortFor(
        "path",
        z.strictObject({
          path,
          columns: z.record(z.string(), text).optional(),
          encoding: text
            .refine((label) => normalizeEncoding(label) !== null, "give one such as windows-1252")
            .optional(),
          distro: text.optional(),
          exclude: listOf(text),
        }),
      ),
    ),
    exclude: listOf(text),
    omit: z.literal("dev", "give dev").optional(),
    only_fixed: z.boolean("give true or false").optional(),
    ignore: path.optional(),
    vex: listOf(path),
    aliases: path.optional(),
    organisations: namesOf(shortFor("name", organisationSchema)),
    queries: z
      .record(z.string(), shortFor("q", querySchema), "give each query as NAME: QUERY, without a dash")
      .default({}),
    notify: listOf(makeWebhookSchema(env)),
  });
}

export type WatchSettings = z.infer<ReturnType<typeof makeSettingsSchema>> & { folder: string };
export type Organisation = WatchSettings["organisations"][number];
export type Webhook = WatchSettings["notify"][number];

/** Reads `watch.yaml`. Its paths are relative to its own folder, since cron starts elsewhere. */
export function readWatchSettings(path: string, env: Environment): WatchSettings {
  const bytes = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? undefined : readIfPresent(path);
  if (bytes === undefined) {
    throw new SealfeedError(
      "invalid_input",
      `there is no file ${path}; write one with a line such as "inventories: [assets.csv]"`,
    );
  }
  const settings = parseSettings(bytes, path, env);
  if (settings.inventories.length + settings.organisations.length + Object.keys(settings.queries).length > 0)
    return { ...settings, folder: dirname(path) };
  throw new SealfeedError("invalid_input", `${path} watches nothing; give it inventories, organisations or queries`);
}

/** A message about a mistyped line may quote a webhook's address, which is a secret. */
function parseSettings(bytes: Buffer, path: string, env: Environment) {
  try {
    const schema = makeSettingsSchema(dirname(path), env);
    return parseYamlSettings(decodeText(bytes, path), path, schema, SETTINGS_FORMAT, AS_WRITTEN);
  } catch (error) {
    if (!(error instanceof SealfeedError)) throw error;
    throw new SealfeedError(error.code, error.message.replace(/\/\/[^\s"]+/g, "//…"));
  }
}
