import assert from "node:assert/strict";
import { test } from "node:test";
import { areaBetween, nudged } from "./areas.ts";

test("a drag in any direction gives an area within the picture, and a click gives none", () => {
  assert.deepEqual(areaBetween([0.5, 0.25], [-0.2, 1.3]), [0, 0.25, 0.5, 0.75]);
  assert.equal(areaBetween([0.5, 0.5], [0.502, 0.9]), undefined);
});

test("keys cannot push an area out of the picture or shrink it to nothing", () => {
  assert.deepEqual(nudged([0.79, 0, 0.2, 0.2], [0.02, -0.02], false), [0.8, 0, 0.2, 0.2]);
  assert.deepEqual(nudged([0.79, 0, 0.2, 0.02], [0.02, -0.02], true), [0.79, 0, 0.21, 0.01]);
});
