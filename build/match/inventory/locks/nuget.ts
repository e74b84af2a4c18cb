import * as z from "zod";
import { type Dependency, traceGraph } from "../graph.js";
import type { InventoryItem } from "../item.js";
import { checkShape, makeLocal, makePackage, placeFinder, type TextFile } from "../reader.js";

const entrySchema = z.object({
  type: z.string(),
  resolved: z.string().optional(),
  dependencies: z.record(z.string(), z.unknown()).default({}),
});
const lockSchema = z.object({ dependencies: z.record(z.string(), z.record(z.string(), entrySchema)) });

/** Each target, such as `net8.0` or `net8.0/win-x64`, lists its packages again. A version is one item for them all. */
export function readNuGetLock(file: TextFile): InventoryItem[] {
  const find = placeFinder(file);
  const nodes = new Map<string, { item: InventoryItem; ids: string[]; needs: string[] }>();
  const declares: Dependency[] = [];
  for (const [target, entries] of Object.entries(checkShape(lockSchema, file.json, file).dependencies)) {
    const toId = (name: string): string => `${target.split("/")[0]} ${name.toLowerCase()}`;
    for (const [name, { type, resolved, dependencies }] of Object.entries(entries)) {
      const place = find(`"${name}": {`);
      const item = type === "Project" ? makeLocal(name, undefined, place) : makePackage("nuget", name, resolved, place);
      const key = `${name.toLowerCase()} ${resolved}`;
      const node = nodes.get(key) ?? { item, ids: [], needs: [] };
      nodes.set(key, node);
      node.ids.push(toId(name));
      for (const needed in dependencies) node.needs.push(toId(needed));
      if (type === "Direct" || type === "Project") declares.push({ name, id: toId(name) });
    }
  }
  return traceGraph([{ declares }, ...nodes.values()]);
}
