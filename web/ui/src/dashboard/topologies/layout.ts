import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { Edge } from "./types.ts";

export const box = { width: 176, height: 84 };
export const labelBox = { width: 100, height: 34 };

/** What a drawing depends on, which changes far less often than the figures in it. */
export interface Shape {
  components: string[];
  edges: Pick<Edge, "from" | "to">[];
}

export interface Drawing {
  width: number;
  height: number;
  /** The centre of each component, and the line and label of each edge, in the shape's order. */
  components: Point[];
  edges: { points: Point[]; label: Point }[];
}

/** Lays a topology out from left to right if that fits, and otherwise from top to bottom. */
export function draw(shape: Shape, room: number): Drawing {
  const across = arrange(shape, "LR");
  return across.width * 0.85 <= room ? across : arrange(shape, "TB");
}

function arrange({ components, edges }: Shape, rankdir: "LR" | "TB"): Drawing {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir, nodesep: 20, ranksep: 36, marginx: 2, marginy: 2 });
  // Users choose the names, and one such as "__proto__" would upset the library.
  const id = (name: string) => String(components.indexOf(name));
  const link = ({ from, to }: Shape["edges"][number], index: number) => ({ v: id(from), w: id(to), name: `e${index}` });
  for (const name of components) graph.setNode(id(name), { ...box });
  for (const edge of edges.map(link)) graph.setEdge(edge, { ...labelBox, labelpos: "c" });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    components: components.map((name) => graph.node(id(name))),
    edges: edges.map(link).map((edge) => ({ points: graph.edge(edge).points, label: graph.edge(edge) })),
  };
}
