import assert from "node:assert/strict";
import { test } from "node:test";
import { fpsBySize, groupTasks, lanesOf } from "./summaries.ts";

const run = (size: number, input_fps: number, rates: number[]) =>
  rates.map((fps) => ({ time: "", size, input_fps, fps }));

test("each size gets the mean of its settled seconds with video", () => {
  const samples = [
    ...run(10, 60, [0, 20, 40, 60]),
    ...run(1, 60, [50]),
    ...run(2, 60, [50, 40, 30, 20]),
    ...run(2, 0, [0, 0, 0, 0]),
    ...run(2, 60, [5, 10, 20, 30]),
    ...run(0, 60, [0, 0, 0, 0]),
  ];
  assert.deepEqual(fpsBySize(samples), [
    { size: 2, fps: 25 },
    { size: 10, fps: 60 },
  ]);
});

test("tasks are counted by camera, whatever it is called, and cameras with the same share a line", () => {
  const tasks = [
    { camera: "__proto__", component: "Decoder" },
    { camera: "door", component: "Decoder" },
    { camera: "bar", component: "Decoder" },
    { camera: "__proto__", component: "FaceDetector" },
    { camera: "__proto__", component: "Decoder" },
  ];
  assert.deepEqual(groupTasks(tasks), [
    { cameras: ["__proto__"], components: "Decoder ×2, FaceDetector" },
    { cameras: ["door", "bar"], components: "Decoder" },
  ]);
});

test("nodes of one name have a lane each", () => {
  const gops = [
    { node: "Phone", node_id: "b" },
    { node: "", node_id: "" },
  ];
  const lanes = lanesOf(gops, [
    { id: "a", name: "Phone", state: "busy" },
    { id: "c", name: "Spare", state: "free" },
  ]);
  assert.deepEqual(lanes, [
    ["", ""],
    ["a", "Phone"],
    ["b", "Phone"],
  ]);
});
