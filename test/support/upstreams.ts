import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import glob from "fast-glob";
import { list } from "tar";
import { SOURCES } from "../../build/sources/registry.js";
import { makeTar, makeZip } from "./archives.js";
import { realData, tempFolder } from "./folders.js";
import { mockServer } from "./mock-server.js";

// Every default source's upstream, as mocks on loopback that serve a share of the real files.

export const RAW = "raw.githubusercontent.com";
export const NVD_FEEDS = "nvd.nist.gov/feeds/json/cve/2.0/nvdcve-2.0";
export const CISA_DOCUMENTS = `${RAW}/cisagov/CSAF/develop`;
export const KEV_COPY = `${RAW}/cisagov/kev-data/develop/known_exploited_vulnerabilities.json`;
export const CVE_ARCHIVE = "github.com/CVEProject/cvelistV5/archive/refs/heads/main.tar.gz";
export const CSAF_ARCHIVE = "github.com/cisagov/CSAF/archive/refs/heads/develop.tar.gz";
export const OSV = "storage.googleapis.com/osv-vulnerabilities";
export const KEV = "www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json";
export const EPSS = "epss.empiricalsecurity.com/epss_scores-current.csv.gz";
export const ENDOFLIFE = "endoflife.date/api/v1/products/full";
const OT_FEED = `${CISA_DOCUMENTS}/csaf_files/OT/white/cisa-csaf-ot-feed-tlp-white.json`;
const RANSOMWATCH_ENDED = "2025-06-17";

const read = (path) => readFileSync(realData(path));
const readPacked = (path) => JSON.parse(gunzipSync(read(path)));
const dayOfPost = ({ discovered }) => discovered.slice(0, 10);

/** The first JSON files of a real archive, by path. */
export function unpack(path, count = Number.POSITIVE_INFINITY) {
  const files = {};
  const onReadEntry = (entry) => {
    if (!entry.path.endsWith(".json") || Object.keys(files).length >= count) return;
    const parts = [];
    entry.on("data", (part) => parts.push(part)).on("end", () => (files[entry.path] = Buffer.concat(parts)));
  };
  list({ file: realData(path), sync: true, onReadEntry });
  return files;
}

/** Two feeds as they are, and for every other year a few records of a third. */
function nvdFeeds(lastYear) {
  const feeds = {};
  const recent = readPacked("nvd/feeds-2026-03-15/nvdcve-2.0-recent.json.gz");
  for (let year = 2002; year <= lastYear; year++) {
    const json = JSON.stringify({ ...recent, vulnerabilities: recent.vulnerabilities.splice(0, 20) });
    feeds[`${NVD_FEEDS}-${year}.json.gz`] = gzipSync(json);
    feeds[`${NVD_FEEDS}-${year}.meta`] = `sha256:${hash("sha256", json).toUpperCase()}\r\n`;
  }
  for (const file of ["2003.json.gz", "2003.meta", "modified.json.gz", "modified.meta"]) {
    feeds[`${NVD_FEEDS}-${file}`] = read(`nvd/feeds-2026-03-15/nvdcve-2.0-${file}`);
  }
  return feeds;
}

/** CISA's feed, cut to the documents at hand. The provider's metadata is made up. */
function csafFiles() {
  const documents = unpack("csaf/cisa-csaf-2024-10-24.tar.gz", 150);
  const { feed } = readPacked("csaf/index/OT/cisa-csaf-ot-feed-tlp-white.json.gz");
  const documentPath = ({ content }) => content.src.replace(`https://${CISA_DOCUMENTS}/`, "");
  const entry = feed.entry.filter((one) => documents[documentPath(one)]);
  const listed = entry.map((one) => [documentPath(one), documents[documentPath(one)]]);
  const metadata = { distributions: [{ rolie: { feeds: [{ tlp_label: "WHITE", url: `https://${OT_FEED}` }] } }] };
  return {
    "www.cisa.gov/sites/default/files/csaf/provider-metadata.json": (local) => local(JSON.stringify(metadata)),
    [OT_FEED]: (local) => local(JSON.stringify({ feed: { ...feed, entry } })),
    [CSAF_ARCHIVE]: gzipSync(makeTar(Object.fromEntries(listed))),
    ...Object.fromEntries(listed.map(([path, bytes]) => [`${CISA_DOCUMENTS}/${path}`, bytes])),
  };
}

function osvFiles() {
  const { ecosystems } = SOURCES.find(({ name }) => name === "osv").settings.parse({});
  const archives = ecosystems.map((ecosystem) => {
    const [path] = glob.sync(`{osv,distributions}/${ecosystem}.tar.gz`, { cwd: realData() });
    const records = Object.entries(unpack(path, 60)).map(([name, bytes]) => [basename(name), bytes]);
    return [`${OSV}/${ecosystem}/all.zip`, makeZip(Object.fromEntries(records))];
  });
  return Object.fromEntries(archives);
}

/** The stored posts are of a fork that went on after ransomwatch ended, so the later ones stand in for RansomLook's. */
function leakFiles() {
  const posts = readPacked("leaks/ransomwatch-posts.json.gz").filter((_, index) => index % 8 === 0);
  return {
    [`${RAW}/joshhighet/ransomwatch/main/posts.json`]: JSON.stringify(
      posts.filter((post) => dayOfPost(post) < RANSOMWATCH_ENDED),
    ),
    "www.ransomlook.io/api/posts/period": (_, address) => {
      const [from, to] = address.split("/").slice(-2);
      const isWanted = (day) => day >= RANSOMWATCH_ENDED && day >= from && day <= to;
      return JSON.stringify(posts.filter((post) => isWanted(dayOfPost(post))));
    },
  };
}

function kvkkPage(number) {
  // Only two pages are at hand, so the pager ends there.
  const page = read(`breaches/kvkk-list-2026-11-page-${number}.html`).toString();
  return page.replace(/page=(?![12]\b)\d+/g, "page=2");
}

/** What each address holds, by host and path. A function is given a way to turn links into the mocks'. */
export function upstreamFiles(year) {
  const matrix = glob.sync("gangs/vulnerability-matrix/**", { cwd: realData() });
  const scores = gunzipSync(read("epss/epss_scores-2026-03-14.REBUILT.csv.gz")).toString().split("\n");
  const kev = read("kev/2026.03.13/known_exploited_vulnerabilities.json");
  return {
    [CVE_ARCHIVE]: read("cve5/vulnrichment-2024-10-24-earlier-versions.tar.gz"),
    [`${RAW}/CVEProject/cvelistV5/main/cves/deltaLog.json`]: JSON.stringify([
      // The newest run, emptied: the records that it names are not at hand.
      { ...readPacked("cve5/delta/deltaLog.json.gz")[0], new: [], updated: [] },
    ]),
    ...nvdFeeds(year),
    [KEV]: kev,
    [KEV_COPY]: kev,
    [EPSS]: gzipSync(scores.filter((_, index) => index < 2 || index % 30 === 0).join("\n")),
    "gitlab.com/exploit-database/exploitdb/-/raw/main/files_exploits.csv": read("exploits/excerpts/files_exploits.csv"),
    [`${RAW}/rapid7/metasploit-framework/master/db/modules_metadata_base.json`]: read(
      "exploits/excerpts/modules_metadata_base.json",
    ),
    [`${RAW}/projectdiscovery/nuclei-templates/main/cves.json`]: read("exploits/nuclei-cves.json"),
    ...osvFiles(),
    ...csafFiles(),
    [ENDOFLIFE]: gunzipSync(read("end-of-life/products-full.REBUILT.json.gz")),
    ...leakFiles(),
    [`${RAW}/MISP/misp-galaxy/main/clusters/ransomware.json`]: gunzipSync(read("gangs/misp-galaxy-ransomware.json.gz")),
    "github.com/BushidoUK/Ransomware-Vulnerability-Matrix/archive/HEAD.tar.gz": gzipSync(
      makeTar(Object.fromEntries(matrix.map((path) => [path, read(path)]))),
    ),
    "haveibeenpwned.com/api/v3/breaches": read("breaches/hibp-breaches-2025-11.json"),
    "www.kvkk.gov.tr/veri-ihlali-bildirimi/?page=1": kvkkPage(1),
    "www.kvkk.gov.tr/veri-ihlali-bildirimi/?page=2": kvkkPage(2),
    "www.cisa.gov/cybersecurity-advisories/cybersecurity-advisories.xml": read("news/cisa-advisories-2025-07.rss"),
    "www.bleepingcomputer.com/feed/": read("news/bleepingcomputer-2025-07.rss"),
    "www.securityweek.com/feed/": read("news/securityweek-2025-07.rss"),
    "www.microsoft.com/en-us/security/blog/feed/": read("news/microsoft-security-blog-2025-07.rss"),
  };
}

/**
 * Starts a mock for each host, and gives the `sources` of a feed.yaml that has the mocks in place of every address.
 * `fault(address, res, bytes, req)` may answer instead, by returning true.
 */
export async function mockUpstreams(files, fault = () => false) {
  const origins = new Map();
  const unknown = await mockServer({});
  const local = (text) => text.replace(/https:\/\/([\w.-]+)/g, (_, host) => origins.get(host) ?? unknown.url);
  const asked = [];
  for (const host of new Set(Object.keys(files).map((address) => address.split("/")[0]))) {
    const { url } = await mockServer((req, res) => {
      const address = host + decodeURI(req.url);
      asked.push({ address, range: req.headers.range });
      const file = files[address] ?? files[address.replace(/(?:\/[\d-]{10}){2}$/, "")];
      const body = typeof file === "function" ? file(local, address) : file;
      const bytes = body === undefined ? undefined : Buffer.from(body);
      if (!fault(address, res, bytes, req)) serve(req, res, bytes);
    });
    origins.set(host, url);
  }
  const defaults = SOURCES.filter(({ enabledByDefault }) => enabledByDefault);
  const sources = Object.fromEntries(defaults.map(({ name, settings }) => [name, settings.parse({})]));
  sources.kev.fallback_url = `https://${KEV_COPY}`;
  sources.csaf.archive_url = `https://${CSAF_ARCHIVE}`;
  return { sources: JSON.parse(local(JSON.stringify(sources))), asked };
}

export const makeEtag = (bytes) => `"${hash("sha256", bytes)}"`;

function serve({ headers }, res, bytes) {
  if (!bytes) return res.writeHead(404).end();
  const etag = makeEtag(bytes);
  if (headers["if-none-match"] === etag) return res.writeHead(304).end();
  if (headers["if-range"] !== etag) return res.writeHead(200, { etag }).end(bytes);
  const from = Number(/\d+/.exec(headers.range)[0]);
  const range = `bytes ${from}-${bytes.length - 1}/${bytes.length}`;
  res.writeHead(206, { etag, "content-range": range }).end(bytes.subarray(from));
}

/**
 * A cache in which `--fetch` finds only mocks. Gives the variables for a command, the cached feed's folder, and what
 * has been asked. Should an address be left that is not a mock's, it ends at a proxy that refuses it.
 */
export async function mockFetching(files, fault = undefined) {
  const { sources, asked } = await mockUpstreams(files, fault);
  const cache = tempFolder({ "feed/content/feed.yaml": { sources } });
  const { url } = await mockServer({});
  const env = { SEALFEED_CACHE: cache, https_proxy: url, no_proxy: "127.0.0.1" };
  return { env, feed: join(cache, "feed"), takeAsked: () => asked.splice(0).map(({ address }) => address) };
}
