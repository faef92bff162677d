import type { Cluster, Gop, Node, Sample, Task } from "../types.ts";

/** Rates are averages, so this many seconds after a change still show what came before it. */
const settlingSeconds = 3;

/** The mean frame rate at each size, smallest first. Seconds with no video say nothing about a size. */
export function fpsBySize(samples: Sample[]): { size: number; fps: number }[] {
  const totals = new Map<number, { sum: number; seconds: number }>();
  const settled = ({ size }: Sample, index: number) =>
    size > 0 &&
    index >= settlingSeconds &&
    samples.slice(index - settlingSeconds, index + 1).every((past) => past.size === size && past.input_fps > 0);
  for (const { size, fps } of samples.filter(settled)) {
    const { sum, seconds } = totals.get(size) ?? { sum: 0, seconds: 0 };
    totals.set(size, { sum: sum + fps, seconds: seconds + 1 });
  }
  return [...totals]
    .map(([size, { sum, seconds }]) => ({ size, fps: sum / seconds }))
    .toSorted((a, b) => a.size - b.size);
}

/** A node's tasks, as in "Decoder ×2, FaceDetector ×2", with the cameras that have just those. */
export function groupTasks(tasks: Task[]): { components: string; cameras: string[] }[] {
  const cameras = new Map<string, Map<string, number>>();
  for (const { camera, component } of tasks) {
    const counts = cameras.get(camera) ?? new Map<string, number>();
    cameras.set(camera, counts.set(component, (counts.get(component) ?? 0) + 1));
  }
  const groups = new Map<string, string[]>();
  for (const [camera, counts] of cameras) {
    const components = [...counts].map(([name, times]) => (times > 1 ? `${name} ×${times}` : name)).join(", ");
    groups.set(components, [...(groups.get(components) ?? []), camera]);
  }
  return [...groups].map(([components, names]) => ({ components, cameras: names }));
}

/** The nodes that are there and wait for the operator. */
export function awaitingApproval(clusters: Cluster[]): Node[] {
  return clusters.flatMap(({ nodes }) => nodes).filter(({ approved, state }) => !approved && state !== "lost");
}

/** The id and name of each node that is busy or had one of the GOPs. Skipped GOPs have the lane with neither. */
export function lanesOf(gops: Pick<Gop, "node" | "node_id">[], nodes: Pick<Node, "id" | "name" | "state">[]) {
  const names = new Map(gops.map(({ node, node_id }) => [node_id, node]));
  for (const { id, name } of nodes.filter(({ state }) => state === "busy")) names.set(id, name);
  return [...names].toSorted(([idA, a], [idB, b]) => a.localeCompare(b) || idA.localeCompare(idB));
}
