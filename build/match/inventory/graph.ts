import { groupBy } from "../../group.js";
import type { InventoryItem } from "./item.js";

// Works out `dev`, `direct` and `via` from the dependency graph of a lock file or an SBOM.

/** What a project asks for by name. */
export interface Dependency {
  name: string;
  id: string;
  dev?: boolean | undefined;
}

export interface GraphNode {
  item?: InventoryItem | undefined;
  /** What others refer to it by. An id that several nodes share leads to all of them. */
  ids?: string[] | undefined;
  /** Ids. Absent where the file does not say what packages need. */
  needs?: string[] | undefined;
  /** Only a project has these: the root, or a member of its workspace. */
  declares?: Dependency[] | undefined;
}

type Vertex = GraphNode | string;

/** Without a limit, the lists would grow with the square of a project's size. */
const MAX_VIA = 20;

/** Breadth first. Gives each vertex the names of the nearest starts that lead to it, up to a limit. */
function spread(starts: [Vertex, string][], byId: Map<string, GraphNode[]>, limit: number): Map<Vertex, Set<string>> {
  const reached = new Map<Vertex, Set<string>>();
  const queue: [Vertex, string][] = [];
  const visit = (vertex: Vertex, name: string): void => {
    const names = reached.get(vertex) ?? new Set();
    if (names.size >= limit || names.has(name)) return;
    reached.set(vertex, names.add(name));
    queue.push([vertex, name]);
  };
  for (const [vertex, name] of starts) visit(vertex, name);
  for (const [vertex, name] of queue) {
    for (const next of (typeof vertex === "string" ? byId.get(vertex) : vertex.needs) ?? []) visit(next, name);
  }
  return reached;
}

/** The nodes' items. One that already has `dev` keeps it, unless production turns out to need it. */
export function traceGraph(nodes: GraphNode[]): InventoryItem[] {
  const roots = nodes.flatMap(({ declares }) => declares ?? []);
  const byId = groupBy(nodes, ({ ids }) => ids ?? []);
  const rootsById = groupBy(roots, ({ id }) => id);
  const reach = (starts: Vertex[]) =>
    spread(
      starts.map((start) => [start, ""]),
      byId,
      1,
    );
  const listRoots = (dev: boolean | undefined) => roots.filter((root) => root.dev === dev).map(({ id }) => id);

  const via = spread(
    roots.map(({ id, name }) => [id, name]),
    byId,
    MAX_VIA + 1,
  );
  const inProduction = reach(listRoots(false));
  // Production may need what nothing is seen to lead to, and so all that this needs in turn.
  const inDoubt = reach([...listRoots(undefined), ...nodes.filter((node) => !via.has(node))]);
  const hasEdges = nodes.some(({ needs }) => needs);

  return nodes.flatMap((node) => {
    const { item, ids = [] } = node;
    if (item === undefined || item.unchecked || node.declares || roots.length === 0) return item ?? [];
    const ownNames = new Set(ids.flatMap((id) => rootsById.get(id) ?? []).map(({ name }) => name));
    const isOnlyForDev = hasEdges && !inDoubt.has(node);
    const dev = inProduction.has(node) ? false : (item.dev ?? (isOnlyForDev || undefined));
    if (!hasEdges) return { ...item, dev, direct: ownNames.size > 0 };
    const names = via.get(node);
    if (names === undefined) return { ...item, dev };
    const others = [...names].filter((name) => !ownNames.has(name)).slice(0, MAX_VIA);
    return { ...item, dev, direct: ownNames.size > 0, via: others };
  });
}
