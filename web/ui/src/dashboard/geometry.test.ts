import assert from "node:assert/strict";
import { test } from "node:test";
import { layOut, sparkline } from "./geometry.ts";

test("a sparkline spans the box and is scaled from zero", () => {
  assert.equal(sparkline([0, 15, 30]), "0,100 50,60 100,20");
});

test("a sparkline of nothing, of zeros or of one value is flat", () => {
  assert.equal(sparkline([]), "0,100 100,100");
  assert.equal(sparkline([0, 0]), "0,100 100,100");
  assert.equal(sparkline([30]), "0,20 100,20");
});

const component = (name: string) => ({ name, tasks: 1, failures: 0 });
const edge = (pair: string) => ({ from: pair.charAt(0), to: pair.charAt(1), grouping: "shuffle", rate: 1 });

test("an edge that skips a component, or runs backwards, gets a lane of its own", () => {
  const layout = layOut({ components: ["a", "b", "c", "d"].map(component), edges: ["ab", "ad", "bc", "cb"].map(edge) });
  assert.deepEqual(
    layout.edges.map(({ x1, x2, lane }) => [x1, x2, lane]),
    [
      [12.5, 37.5, 0],
      [12.5, 87.5, 1],
      [37.5, 62.5, 0],
      [62.5, 37.5, 2],
    ],
  );
  assert.equal(layout.lanes, 2);
});
