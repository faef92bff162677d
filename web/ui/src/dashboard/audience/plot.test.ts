import assert from "node:assert/strict";
import { test } from "node:test";
import { axisTop, ticks, trace } from "./plot.ts";
import { wallTime } from "./report.ts";

test("a gap breaks a line, and a zero does not", () => {
  assert.equal(
    trace([4, null, 0, 2], 25, 4).line,
    "M0.00,0.00L12.50,0.00L25.00,0.00M50.00,100.00L62.50,100.00L87.50,50.00L100.00,50.00",
  );
});

test("an axis holds the largest value, and has a whole half", () => {
  assert.deepEqual([0, 1, 2.1, 17, 21, 130, 999].map(axisTop), [2, 2, 4, 20, 40, 160, 1000]);
});

test("ticks are round where the event is", () => {
  const event = { id: "", name: "", start: "2030-05-17T09:20:00+05:45", end: "2030-05-17T13:30:00+05:45", time_zone: "Asia/Kathmandu" };
  assert.deepEqual(
    ticks(event).map((time) => wallTime(time, event.time_zone)),
    ["10", "11", "12", "13"].map((hour) => `2030-05-17T${hour}:00:00`),
  );
});
