import { expect, it } from "vitest";
import { endoflife } from "../../../build/sources/endoflife.js";
import { importFeed } from "../../support/import.js";
import { tempJsonFile } from "../../support/threats.js";

const release = (name, fields) => ({ name, label: name, isEol: false, eolFrom: null, latest: null, ...fields });
const anvil = {
  name: "anvil",
  label: "Acme Anvil",
  description: "Words under another licence",
  identifiers: [
    { type: "cpe", id: "cpe:/a:acme:anvil" },
    { type: "cpe", id: "cpe:2.3:a:acme:anvil" },
    { type: "purl", id: "pkg:npm/anvil" },
    { type: "repology", id: "anvil" },
  ],
  releases: [
    release("3", { latest: { name: "3.1.0" } }),
    release("2", { eolFrom: "2025-01-01", eoesFrom: "2027-01-01" }),
    release("1", { isEol: true }),
  ],
};

it("keeps each cycle's end, and no description", async () => {
  const feed = importFeed();
  await feed.run(endoflife, [tempJsonFile({ result: [anvil] })]);
  const [line] = feed.lines(endoflife);
  expect(line).toMatchObject({ id: "anvil", cpes: ["cpe:2.3:a:acme:anvil"], purls: ["pkg:npm/anvil"] });
  expect(line.cycles).toMatchObject([
    { ends: false, latest: "3.1.0" },
    { ends: "2025-01-01", extended_until: "2027-01-01" },
    { ends: true },
  ]);
  expect(JSON.stringify(line)).not.toContain("another licence");
});

it("refuses the list of products that has no releases, and keeps what is stored", async () => {
  const feed = importFeed();
  await feed.run(endoflife, [tempJsonFile({ result: [anvil] })]);
  const short = tempJsonFile({ result: [{ name: "anvil", label: "Acme Anvil" }] });
  await expect(feed.run(endoflife, [short])).rejects.toThrow("list of products with their releases");
  expect(feed.lines(endoflife)).toHaveLength(1);
});
