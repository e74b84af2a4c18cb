import * as z from "zod";
import { countryCode } from "../../records/countries.js";
import { domainInName } from "../../records/domains.js";
import { cleanLine, fold } from "../../records/text.js";
import { addressSetting, defineSource } from "../source.js";
import { listReader } from "./json-list.js";
import { applyRedactions, combineLeakLines, linesOfPosts, type Post, postSchema } from "./leak-posts.js";
import { type LeakLine, leakLineSchema } from "./lines.js";

const KEY_VARIABLE = "RANSOMWARE_LIVE_API_KEY";
/** Sites where the tracker looked a victim up, and then gave as the victim's own. */
const DIRECTORIES =
  /(?:^|\.)(zoominfo|facebook|linkedin|instagram|twitter|youtube|google|wikipedia|dnb|crunchbase|bloomberg|rocketreach|yelp)\.[a-z.]+$/;
const NO_SECTOR = /^(?:|-|n\/a|not found|unknown)$/i;

const optionalText = z.string().catch("");
// The bulk file and v1 name a post's fields as ransomwatch does; v2 and the keyed API have names of their own.
const victimSchema = z
  .looseObject({ country: optionalText, activity: optionalText, domain: optionalText, website: optionalText })
  .transform((item): unknown => ({ post_title: item.victim, group_name: item.group, ...item }))
  .pipe(postSchema.extend({ country: z.string(), activity: z.string(), domain: z.string(), website: z.string() }))
  .transform(
    ({ country, activity, domain, website, ...post }): Post => ({
      ...post,
      country: countryCode(country),
      sector: readSector(cleanLine(activity)),
      domain: ownDomain(domain || website, post.post_title),
    }),
  );

const POSTS = {
  expected: "a list of ransomware.live victims",
  under: "victims",
  marks: ["victim", "post_title"],
  item: victimSchema,
};

function readSector(activity: string): string | null {
  return NO_SECTOR.test(activity) ? null : activity.replace("Healtcare", "Healthcare");
}

function ownDomain(address: string, victim: string): string | null {
  const domain = domainInName(address);
  const directory = DIRECTORIES.exec(domain ?? "")?.[1];
  return directory === undefined || fold(victim).includes(directory) ? domain : null;
}

const read = listReader(POSTS, linesOfPosts);

const settings = z.strictObject({
  permission: z.boolean().default(false).describe("Set to true only if its owner has agreed, in writing, to your feed"),
  url: addressSetting("https://api.ransomware.live/v2/recentvictims", "The latest victims"),
  keyed_url: addressSetting("https://api-pro.ransomware.live/victims/recent", `The same, when ${KEY_VARIABLE} is set`),
});

export const ransomwareLive = defineSource<z.infer<typeof settings>, LeakLine>({
  name: "ransomware-live",
  description: "Ransomware leak announcements with country, sector and domain, from Ransomware.live",
  licence: "By the owner's written permission (https://www.ransomware.live/t&c)",
  credit: "Source: Ransomware.live (https://www.ransomware.live)",
  refresh: "every 30 minutes",
  enabledByDefault: false,
  coverage: "window",
  revision: 2,
  settings,
  line: leakLineSchema,
  refusal: ({ permission }) =>
    permission
      ? undefined
      : "its terms forbid republishing without written permission; if you have that, " +
        "set sources.ransomware-live.permission to true in content/feed.yaml",
  read,
  pull(run) {
    const key = run.env[KEY_VARIABLE];
    const { url, keyed_url } = run.settings;
    return read(key ? run.fetch(keyed_url, { headers: { "x-api-key": key } }) : run.fetch(url), run);
  },
  combine: combineLeakLines,
  reconcile: applyRedactions,
});
