import assert from "node:assert/strict";
import { test } from "node:test";
import { box, draw } from "./layout.ts";

const shape = {
  components: ["__proto__", "left", "right", "out"],
  edges: ["__proto__ left", "__proto__ right", "left out", "right out", "right out", "__proto__ out"].map((pair) => {
    const [from = "", to = ""] = pair.split(" ");
    return { from, to };
  }),
};

test("tuples flow one way, and nothing overlaps, on a laptop and on a phone", () => {
  for (const [room, axis] of [[1300, "x"], [340, "y"]] as const) {
    const { components, edges } = draw(shape, room);
    const along = (name: string) => components[shape.components.indexOf(name)]?.[axis] ?? NaN;
    for (const { from, to } of shape.edges) assert.ok(along(from) < along(to));
    for (const [i, a] of components.entries()) {
      for (const b of components.slice(0, i)) {
        assert.ok(Math.abs(a.x - b.x) >= box.width || Math.abs(a.y - b.y) >= box.height);
      }
    }
    assert.equal(new Set(edges.map(({ label }) => `${label.x} ${label.y}`)).size, shape.edges.length);
  }
});
