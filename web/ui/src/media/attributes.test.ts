import assert from "node:assert/strict";
import { test } from "node:test";
import { type Attributes, attributesOf, Narrator, poseInWords } from "./attributes.ts";

const calm: Attributes = { yaw: 2, pitch: -3, roll: 1, smile: 0.1, eyes_open: 0.9, blink: false, clarity: 1 };

test("only a face that was read clearly has attributes to show", () => {
  const face = { track: 1, box: [0, 0, 50, 50] as [number, number, number, number] };
  assert.equal(attributesOf(face), undefined);
  assert.equal(attributesOf({ ...face, ...calm, clarity: 0.2 }), undefined);
  assert.equal(attributesOf({ ...face, ...calm })?.yaw, 2);
});

test("a blink stays up long enough to read, on its own face", () => {
  const narrator = new Narrator();
  assert.deepEqual(narrator.words(1, { ...calm, eyes_open: 0.1, smile: 0.8 }, 0), ["smiling", "eyes shut"]);
  assert.deepEqual(narrator.words(1, { ...calm, blink: true }, 100), ["blink"]);
  assert.deepEqual(narrator.words(2, calm, 200), []);
  assert.deepEqual(narrator.words(1, calm, 500), ["blink"]);
  assert.deepEqual(narrator.words(1, calm, 1000), []);
});

test("a pose names only its plain turns", () => {
  assert.deepEqual(poseInWords(calm), []);
  assert.deepEqual(poseInWords({ ...calm, yaw: -24.6, pitch: 12, roll: -15 }), ["25° left", "15° tilt", "12° up"]);
});
