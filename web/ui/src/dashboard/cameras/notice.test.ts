import assert from "node:assert/strict";
import { test } from "node:test";
import { noticeFor } from "./notice.ts";

const door = { name: "Door", privacy: true, attributes: false, sound: false };
const stage = { name: "Stage", privacy: false, attributes: true, sound: true };
const text = (...cameras: (typeof door)[]) => noticeFor(cameras).flatMap(({ sentences }) => sentences).join(" ");

test("the notice promises only what holds, and names the cameras that differ", () => {
  assert.match(text(door), /Faces are blurred.*No sound/);
  assert.doesNotMatch(text(door), /Door|can be seen|smiles|lent/);
  assert.doesNotMatch(text(stage), /blurred|No sound/);
  assert.match(text(door, stage), /blinks \(Stage\).*still show \(Door\).*viewing link \(Stage\).*not analysed \(Stage\)/);
});
