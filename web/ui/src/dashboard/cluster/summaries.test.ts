import assert from "node:assert/strict";
import { test } from "node:test";
import { fpsBySize, tasksByCamera } from "./summaries.ts";

const sample = (size: number, input_fps: number, fps: number) => ({ time: "", size, input_fps, fps });

test("each size gets the mean of its seconds with video", () => {
  const samples = [sample(10, 60, 60), sample(2, 60, 20), sample(2, 0, 0), sample(0, 60, 0), sample(2, 60, 30)];
  assert.deepEqual(fpsBySize(samples), [
    { size: 2, fps: 25 },
    { size: 10, fps: 60 },
  ]);
});

test("tasks are counted by camera, whatever it is called", () => {
  const tasks = [
    { camera: "__proto__", component: "Decoder" },
    { camera: "door", component: "Decoder" },
    { camera: "__proto__", component: "FaceDetector" },
    { camera: "__proto__", component: "Decoder" },
  ];
  assert.deepEqual(tasksByCamera(tasks), [
    { camera: "__proto__", components: "Decoder ×2, FaceDetector" },
    { camera: "door", components: "Decoder" },
  ]);
});
