import assert from "node:assert/strict";
import { test } from "node:test";
import { noticeFor } from "./notice.ts";

const door = { name: "Door", privacy: true, attributes: false, sound: false, record: false };
const stage = { name: "Stage", privacy: false, attributes: true, sound: true, record: false };
const text = (...cameras: (typeof door)[]) => noticeFor(cameras, 48).flatMap(({ sentences }) => sentences).join(" ");

test("the notice promises only what holds, and names the cameras that differ", () => {
  assert.match(text(door), /Faces are blurred.*No sound/);
  assert.doesNotMatch(text(door), /Door|can be seen|smiles|lent/);
  assert.doesNotMatch(text(stage), /blurred|No sound/);
  assert.match(text(door, stage), /blinks \(Stage\).*still show \(Door\).*viewing link \(Stage\).*not analysed \(Stage\)/);
});

test("the notice says what is recorded, and for how long", () => {
  assert.match(text(door, stage), /No video or sound is being recorded/);
  assert.match(text(door, { ...stage, record: true }), /Video is recorded.*\(Stage\)\. Sound is recorded \(Stage\).*after 48 hours/);
  assert.match(text({ ...door, record: true }), /Blurred video is recorded, with what was found in it\. Recordings/);
});
