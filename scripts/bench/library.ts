import { openFeed } from "../../build/index.js";

// A script that uses the library: it opens a folder, searches it, and reads the records that it found.

const [folder = "", q] = process.argv.slice(2);
const feed = await openFeed(folder);
for (const { id } of (await feed.list("cves", { q })).items) await feed.cve(id);
feed.close();
