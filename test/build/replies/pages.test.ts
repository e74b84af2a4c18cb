import { expect, it } from "vitest";
import { finish } from "../../../build/index/work.js";
import { listReply } from "../../../build/replies/lists.js";
import { checkPageSet, pageReplies } from "../../../build/replies/pages.js";
import { readParameters } from "../../../build/replies/query-string.js";
import { catchFailure, makeCatalogue, NOW, readData } from "../../support/catalogue.js";
import { affected, cve } from "../../support/records.js";

const cves = Array.from({ length: 120 }, (_, n) =>
  cve(`CVE-2024-${1000 + n}`, {
    kev: n < 60,
    title: `Flaw ${n % 2 ? "in the parser" : ""}`,
    affected: [affected("Acme", "Anvil")],
  }),
);
const SETS = [
  { name: "all", list: "cves", query: "", depth: 2 },
  { name: "kev", list: "cves", query: "kev=true", depth: 20 },
  { name: "words", list: "cves", query: 'q="the parser"&vendor=Acme&limit=40', depth: 20 },
  { name: "ids", list: "cves", query: "q=cve:CVE-2024-1000 CVE-2024-1001", depth: 1 },
  { name: "old", list: "cves", query: "until=2030-01-01&sort=kev_added&q=changed:>2000", depth: 1 },
  { name: "claims", list: "incidents", query: "country=DE&domain=a.example,b.example", depth: 1 },
  { name: "news", list: "news", query: "", depth: 20 },
  { name: "products", list: "products", query: "", depth: 20 },
];

it("pre-signs the live answers, to the set's depth or the list's end", async () => {
  const live = await makeCatalogue({ cve: cves });
  const pages = [...pageReplies(await makeCatalogue({ cve: cves }), SETS)];
  expect(pages.map(({ name, page }) => `${name}/${page}`).join(" ")).toBe(
    "all/1 all/2 kev/1 kev/2 words/1 words/2 ids/1 old/1 claims/1 news/1 products/1",
  );
  for (const { name, page, reply } of pages) {
    const { list, query } = SETS.find((set) => set.name === name);
    const answer = finish(listReply(live, list, readParameters(`page=${page}&${query}`), NOW));
    expect({ ...reply, data: readData(reply) }).toEqual({ ...answer, data: readData(answer) });
  }
});

it.each([
  ["q=kev_added:>30d", /relative date/],
  ["page=2", /leave out the parameter page/],
  ["kevv=true", /did you mean kev/],
])("refuses the query %s", (query, message) => {
  const failure = catchFailure(() => checkPageSet({ name: "mine", list: "cves", query, depth: 1 }));
  expect(failure).toMatch(/^invalid_content: the query of the pages "mine"/);
  expect(failure).toMatch(message);
});
