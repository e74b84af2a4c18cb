// Loaded only for a product's list, since it brings the rules by which `match` tells a product's life cycle.
import { MAX_PAGE_LIMIT } from "../../../../build/limits.js";
import { ProductFinder } from "../../../../build/match/lifecycle/products.js";
import { NameReader } from "../../../../build/records/name-question.js";
import type { Lifecycle } from "../../../../build/records/schemas.js";
import { feed } from "./feed.js";

export async function findLifecycle(vendor: string | null, product: string): Promise<Lifecycle | undefined> {
  const lifecycles: Lifecycle[] = [];
  for await (const { items } of feed.pages("lifecycles", { limit: MAX_PAGE_LIMIT })) lifecycles.push(...items);
  const { aliases } = await feed.release();
  return new ProductFinder(lifecycles, new NameReader(aliases)).findNamed(vendor, product);
}
