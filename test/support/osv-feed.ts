import { mustRun } from "./cli-in-process.js";
import { tempFolder } from "./folders.js";

/** An OSV record of a flaw, fixed in 2.0.0, in packages that are written as `ECOSYSTEM/name`. */
export const osvRecord = (id, ...packages) => ({
  id,
  modified: "2024-01-01T00:00:00Z",
  database_specific: { severity: "CRITICAL" },
  affected: packages.map((text) => ({
    package: { ecosystem: text.split("/")[0], name: text.split("/")[1] },
    ranges: [{ type: "ECOSYSTEM", events: [{ introduced: "0" }, { fixed: "2.0.0" }] }],
  })),
});

/** A built feed folder with these OSV records and these files. */
export async function makeOsvFeed(records, files = {}, buildArgs = []) {
  const folder = tempFolder({ ...files, "osv.json": records });
  for (const args of [["init"], ["import", "osv", "osv.json"], ["build", ...buildArgs]]) await mustRun(folder, args);
  return folder;
}

/** A package-lock.json. Each list is by name: a version, or a version and what that package brings in. */
export function npmLock(dependencies, devDependencies = {}) {
  const listPackages = (wanted, dev) =>
    Object.entries(wanted).flatMap(([name, entry]) => {
      const [version, own = {}] = [entry].flat();
      return [[`node_modules/${name}`, { version, dev, dependencies: own }], ...listPackages(own, dev)];
    });
  const listVersions = (wanted) => Object.fromEntries(Object.keys(wanted).map((name) => [name, "*"]));
  const root = { dependencies: listVersions(dependencies), devDependencies: listVersions(devDependencies) };
  const packages = Object.fromEntries([
    ["", root],
    ...listPackages(devDependencies, true),
    ...listPackages(dependencies),
  ]);
  return JSON.stringify({ name: "app", lockfileVersion: 3, packages }, null, 2);
}
