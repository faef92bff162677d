import assert from "node:assert/strict";
import { test } from "node:test";
import { againstDeadline } from "./timing.ts";

const at = (time: string) => `2026-05-01T${time}+02:00`;
const [now, deadline] = [at("18:00:00"), at("18:10:00")];
const word = (job: Parameters<typeof againstDeadline>[0], time = now) => againstDeadline(job, time)?.word;

test("a job is set against its deadline", () => {
  assert.equal(word({ state: "running", predicted_finish: at("18:05:00") }), undefined);
  assert.equal(word({ state: "running", deadline }), undefined);
  assert.equal(word({ state: "running", deadline }, at("18:11:00")), "Past its deadline");
  assert.equal(word({ state: "running", deadline, predicted_finish: at("18:06:40") }), "3 min 20 s to spare");
  assert.equal(word({ state: "running", deadline, predicted_finish: at("20:15:30") }), "Will be 2 h 5 min late");
  assert.equal(word({ state: "done", deadline, finished: at("18:10:00.2") }), "1 s late");
  assert.equal(word({ state: "cancelled", deadline, finished: at("18:01:00") }), undefined);
});
