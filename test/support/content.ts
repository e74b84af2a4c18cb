import { feedPaths } from "../../build/disk/paths.js";
import { loadContent } from "../../build/merge/content.js";
import { sortById } from "../../build/merge/overlay.js";
import { incidentId } from "../../build/records/derived-ids.js";
import { RECORD_SCHEMAS } from "../../build/records/schemas.js";
import { tempFolder } from "./folders.js";

const shorten = (message) => message.replaceAll(/[^\s(]*\/content\//g, "");

/** Loads a feed folder's content, and checks that every record is whole and has nothing extra. */
export function loadFeed(folder) {
  const content = loadContent(feedPaths(folder));
  const packed = content.packedAdvisories.map(({ bytes }) => JSON.parse(bytes.toString()));
  content.records.advisory = sortById([...content.records.advisory, ...packed]);
  for (const [type, records] of Object.entries(content.records)) {
    for (const record of records) RECORD_SCHEMAS[type].strict().parse(record);
  }
  return { ...content, warnings: content.warnings.map(shorten) };
}

/** Loads a `content/` that holds these files. */
export function loadFiles(files) {
  return loadFeed(
    tempFolder(Object.fromEntries(Object.entries(files).map(([name, data]) => [`content/${name}`, data]))),
  );
}

/** The problems for which these files are refused, with paths relative to `content/`. */
export function listProblems(files) {
  try {
    loadFiles(files);
    return [];
  } catch (error) {
    if (error.code !== "invalid_content") throw error;
    return shorten(error.message).split("\n").slice(1);
  }
}

/** The file in which a source stores these lines. */
export function stored(source, ...lines) {
  return { [`imported/${source}/all.ndjson`]: lines.map((line) => `${JSON.stringify(line)}\n`).join("") };
}

/** A leak tracker's stored line. */
export function claim(gang, victim, fields = {}) {
  const published_at = fields.published_at ?? "2024-03-01T00:00:00.000Z";
  const unknown = { country: null, sector: null, domain: null };
  const id = incidentId(gang, victim, published_at);
  return { id, gang, victim, ...unknown, published_at, discovered: [published_at], ...fields };
}
