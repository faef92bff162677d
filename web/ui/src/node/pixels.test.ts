import assert from "node:assert/strict";
import { test } from "node:test";
import { interleave, rgbaToI420, separateChroma } from "./pixels.ts";

test("planes become pixels", () => {
  const pixels = new Float32Array(6);
  interleave(Float32Array.of(1, 2, 10, 20, 100, 200), pixels);
  assert.deepEqual([...pixels], [1, 10, 100, 2, 20, 200]);
});

test("NV12's pairs become planes", () => {
  const pairs = Uint8Array.of(1, 10, 2, 20, 3, 30);
  separateChroma(pairs);
  assert.deepEqual([...pairs], [1, 2, 3, 10, 20, 30]);
});

test("the strongest colours of an odd-sized picture keep JPEG's values", () => {
  const planes = new Uint8Array(3 + 2 * 2);
  rgbaToI420(Uint8ClampedArray.of(255, 0, 0, 255, 255, 255, 255, 255, 0, 0, 255, 255), 3, 1, planes);
  for (const [i, want] of [76, 255, 29, 85, 255, 255, 107].entries())
    assert.ok(Math.abs(planes[i] - want) <= 1, `${planes}`);
});
