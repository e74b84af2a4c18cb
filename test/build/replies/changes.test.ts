import { expect, it } from "vitest";
import { MIB } from "../../../build/limits.js";
import { changesReply } from "../../../build/replies/changes.js";
import { changesPageSchema } from "../../../build/replies/schemas.js";
import { catchFailure, readData } from "../../support/catalogue.js";
import { makeLog } from "../../support/log.js";
import { news } from "../../support/records.js";

const changes = (log, parameters = {}) => changesPageSchema.parse(readData(changesReply(log, parameters)));
const summary = ({ items }) => items.map(({ op, id }) => `${op} ${id}`);

it("loses nothing when a release lands between two pages", () => {
  const first = makeLog({ news: [news("a"), news("b"), news("c")] });
  const page = changes(first, { limit: "2" });
  expect([summary(page), page.has_next]).toEqual([["upsert a", "upsert b"], true]);

  const second = makeLog({ news: [news("a", { title: "New" }), news("c")] }, { previous: first });
  const rest = changes(second, { cursor: page.next_cursor, limit: 5000 });
  expect(summary(rest)).toEqual(["upsert c", "upsert a", "delete b"]);
  expect(rest).toMatchObject({ cursor: page.next_cursor, has_next: false, limit: 1000 });
  expect(changes(second, { cursor: rest.next_cursor })).toMatchObject({ items: [], next_cursor: rest.next_cursor });
});

it("ends a page early to bound its size", () => {
  const log = makeLog({ news: ["a", "b", "c"].map((id) => news(id, { summary: "x".repeat(3 * MIB) })) });
  const page = changes(log);
  expect([summary(page), page.has_next]).toEqual([["upsert a", "upsert b"], true]);
});

it("tells a malformed, a foreign and an early cursor apart", () => {
  const log = makeLog({ news: [news("a")] });
  const failure = (cursor) => catchFailure(() => changesReply(log, { cursor }));
  expect(failure("yesterday")).toMatch(/^invalid_cursor/);
  expect(failure(`${"0".repeat(16)}-1`)).toMatch(/^cursor_unknown/);
  expect(failure(`${log.id}-2`)).toMatch(/^cursor_ahead/);
});
