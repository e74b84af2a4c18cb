import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { matchInventory, prepareMatch } from "../../build/feed/match.js";
import { withFeed } from "../../build/feed/open.js";
import { readInventory } from "../../build/match/inventory/read.js";
import { askRelease } from "../../build/replies/routes.js";
import { readEstate } from "../support/estates.js";
import { realData } from "../support/folders.js";
import { WHOLE_FEED } from "../support/imported.js";

const PAIRS = 200;
const SBOMS = ["juice-shop_via_npm_bare_bom.1.4.json.gz", "keycloak-10.0.2_bom.json.gz"];
const { folder } = WHOLE_FEED;

function readItems() {
  const packages = SBOMS.flatMap((name) => readInventory(readFileSync(realData(`sbom/cyclonedx/${name}`)), name));
  const items = [...readEstate("estate").items, ...packages.map(({ purl }) => ({ purl }))];
  return items.map((item, at) => ({ ...item, name: `item${at}`, place: String(at) }));
}

it("agrees with the report on random pairs of item and flaw, and names its evidence", async () => {
  const items = readItems();
  const { findings } = await matchInventory(items, { folder });
  // Without its version an item is cleared of nothing, so these are the flaws that could concern it.
  const bare = items.map((item) => ({ ...item, version: null, purl: item.purl?.replace(/@[^/]*$/, "") }));
  const possible = (await matchInventory(bare, { folder })).findings;
  const places = [...new Set(possible.map(({ place }) => place))];
  const draws = fc.sample(fc.noBias(fc.tuple(fc.constantFrom(...places), fc.nat())), { seed: 1, numRuns: PAIRS });

  const counts = { affected: 0, unknown: 0, clear: 0 };
  await withFeed({ folder }, async (open) => {
    for (const [place, number] of draws) {
      const flaws = [...possible, ...findings].filter((finding) => finding.place === place);
      const { id, advisories } = flaws[number % flaws.length];
      const asked = number % 2 ? id : (advisories[0] ?? id).toLowerCase();
      const { explanation } = await (await prepareMatch([items[place]], { folder, explain: asked })).ask(open);
      const explained = explanation.items.find((item) => item.id === id);
      const finding = findings.find((one) => one.place === place && one.id === id);
      const { verdict = "clear", reason = expect.any(String), fixed_in = null, range } = finding ?? {};
      expect(explained, `${id} in item ${place}`).toMatchObject({ verdict, reason, fixed_in, ...(range && { range }) });
      counts[verdict]++;

      // The evidence is in the record that it is said to come from.
      const { name, source } = explained;
      const [route, recordId] = advisories.includes(source) ? ["advisories/{id}", source] : ["cves/{id}", id];
      const { affected } = await askRelease(open, { route, id: recordId });
      const names = affected.map(({ purl, vendor, product }) => purl ?? [vendor, product].filter(Boolean).join(" / "));
      if (finding?.doubt !== "text_disagrees") expect(names, `${id} in item ${place}`).toContain(name);
      if (verdict !== "unknown") expect(explained.range, `${id} in item ${place}`).toBeTruthy();
    }
  });
  expect(Math.min(counts.affected, counts.clear)).toBeGreaterThan(PAIRS / 5);
  expect(counts.unknown).toBeGreaterThan(0);
});
