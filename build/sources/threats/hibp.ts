import * as z from "zod";
import { htmlToText, withoutContactDetails } from "../../formats/html.js";
import { normaliseDomain } from "../../records/host-names.js";
import { type Breach, breachSchema } from "../../records/schemas.js";
import { cleanLine } from "../../records/text.js";
import { normaliseTime } from "../../records/time.js";
import { addressSetting, defineDownload } from "../source.js";
import { listReader } from "./json-list.js";

const flag = z.boolean().nullish();
const entrySchema = z.object({
  Name: z.string().min(1),
  Title: z.string().nullish(),
  Domain: z.string().nullish(),
  BreachDate: z.string().nullish(),
  AddedDate: z.string().transform(normaliseTime).pipe(z.string("is not a time")),
  PwnCount: z.number().nullish(),
  Description: z.string().nullish(),
  DataClasses: z.array(z.string()).nullish(),
  IsVerified: flag,
  IsFabricated: flag,
  IsSpamList: flag,
  IsMalware: flag,
  IsStealerLog: flag,
});
type Entry = z.infer<typeof entrySchema>;

const ENTRIES = {
  expected: "a list of Have I Been Pwned breaches",
  marks: ["PwnCount", "AddedDate"],
  item: entrySchema,
  makeId: (item: Record<string, unknown>) => makeId(String(item.Name)),
};

/** `Name` never changes, where `Title` may. */
function makeId(name: string): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `hibp-${words.join("-")}`;
}

function isBreachOfOrganisation(entry: Entry): boolean {
  return !(entry.IsFabricated || entry.IsSpamList || entry.IsMalware || entry.IsStealerLog);
}

function toBreach(entry: Entry): Breach {
  const organisation = cleanLine(entry.Title || entry.Name);
  return {
    id: makeId(entry.Name),
    source: "hibp",
    organisation,
    title: `${organisation} data breach${entry.IsVerified === false ? " (unverified)" : ""}`,
    summary: withoutContactDetails(htmlToText(entry.Description ?? "")),
    country: null,
    domain: normaliseDomain(entry.Domain ?? ""),
    url: `https://haveibeenpwned.com/Breach/${encodeURIComponent(cleanLine(entry.Name))}`,
    // When it became known, which can be years after it happened.
    published_at: entry.AddedDate,
    occurred_at: normaliseTime(entry.BreachDate ?? ""),
    records_affected: entry.PwnCount ?? null,
    data_classes: (entry.DataClasses ?? []).map(cleanLine),
    sources: ["hibp"],
  };
}

export const hibp = defineDownload<Breach>({
  name: "hibp",
  description: "Breaches of organisations, from Have I Been Pwned",
  licence: "CC-BY-4.0",
  credit: "Have I Been Pwned (https://haveibeenpwned.com)",
  refresh: "daily",
  enabledByDefault: true,
  revision: 2,
  url: addressSetting("https://haveibeenpwned.com/api/v3/breaches", "All breaches"),
  line: breachSchema,
  read: listReader(ENTRIES, (entries) => entries.filter(isBreachOfOrganisation).map(toBreach)),
});
