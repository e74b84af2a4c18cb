import * as z from "zod";
import { cleanLine, sortedSet } from "../../records/text.js";
import { addressSetting, defineDownload } from "../source.js";
import { describeGang, publicLinks } from "./gang-profiles.js";
import { listReader } from "./json-list.js";
import { type GangProfile, gangProfileSchema } from "./lines.js";

const texts = z.array(z.string()).catch([]);
const entrySchema = z.object({
  uuid: z.string(),
  value: z.string(),
  description: z.string().catch(""),
  meta: z
    .object({ synonyms: texts, refs: texts, links: texts, date: z.string().catch("") })
    .prefault({ synonyms: [], refs: [], links: [], date: "" }),
});

const ENTRIES = {
  expected: "a MISP galaxy cluster",
  under: "values",
  marks: ["uuid"],
  item: entrySchema,
  makeId: (item: Record<string, unknown>) => String(item.uuid),
};

function toProfile({ uuid, value, description, meta }: z.infer<typeof entrySchema>): GangProfile {
  const year = /\b20\d\d\b/.exec(meta.date)?.[0];
  return {
    id: uuid,
    name: cleanLine(value),
    synonyms: sortedSet(meta.synonyms.map(cleanLine).filter(Boolean)),
    description: describeGang(description),
    // `links` are the gang's own sites.
    references: publicLinks(meta.refs, meta.links),
    has_leak_site: meta.links.length > 0 || meta.refs.some((link) => link.includes("ransomlook.io/group/")),
    year: year === undefined ? null : Number(year),
  };
}

export const misp = defineDownload<GangProfile>({
  name: "misp",
  description: "Descriptions, other names and reports for the gangs that other sources name, from the MISP galaxy",
  licence: "CC0-1.0",
  credit: "MISP Project (https://www.misp-galaxy.org), with entries from RansomLook (https://www.ransomlook.io)",
  refresh: "weekly",
  enabledByDefault: true,
  revision: 2,
  url: addressSetting(
    "https://raw.githubusercontent.com/MISP/misp-galaxy/main/clusters/ransomware.json",
    "The ransomware cluster",
  ),
  line: gangProfileSchema,
  read: listReader(ENTRIES, (entries) => entries.map(toProfile)),
});
