// The library. Every name here is a promise to its users, so add one only for a need that the others cannot meet.

export { buildFeed } from "./feed/build.js";
export { initFeed } from "./feed/init.js";
export { type MatchReport, matchInventory } from "./feed/match.js";
export type { FeedSource } from "./feed/open.js";
export { type OpenFeed, openReader as openFeed } from "./feed/reader.js";
export { syncFeed } from "./feed/sync.js";
export { verifyFeed } from "./feed/verify.js";
export type { ExplainedItem, Explanation } from "./match/explain.js";
export type { InventoryItem } from "./match/inventory/item.js";
export { readInventory } from "./match/inventory/read.js";
export type { InventoryOptions } from "./match/inventory/reader.js";
export type { EndOfLife } from "./match/lifecycle/end-of-life.js";
export type { Finding, SuppressedFinding } from "./match/matches.js";
export type { PlanRow } from "./match/plan/plan.js";
export type { Unchecked } from "./match/unchecked.js";
export type { Progress } from "./progress.js";
export type { Advisory, Breach, Cve, Gang, Incident, Lifecycle, News } from "./records/schemas.js";
export type { FeedReader, ListParameters } from "./replies/reader.js";
export type { ChangesPage, GangDetail, ListPage, Stats } from "./replies/schemas.js";
export { type Client, createClient } from "./transfer/client/client.js";
export type { ListName, Release } from "./trust/release.js";
export { type ErrorCode, type Manifest, SealfeedError, verifyPacket, verifyPublicKey } from "./verifier.js";
