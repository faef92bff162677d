import assert from "node:assert/strict";
import { test } from "node:test";
import { describeFormat, describeSignal } from "./signal.ts";

test("a format is named as cameras name it", () => {
  assert.equal(describeFormat({ codec: "hevc", width: 1920, height: 1080 }), "1920×1080 · H.265");
  assert.equal(describeFormat({ codec: "h264", width: 0 }), "H.264");
});

test("a signal leaves out what is not known yet", () => {
  assert.equal(describeSignal(0.25, { b_frames: false, loss_percent: 0 }), "250 kbit/s · no loss");
  assert.equal(
    describeSignal(4.04, { gop_frames: 60, gop_seconds: 2, b_frames: true, loss_percent: 1.5 }),
    "4.0 Mbit/s · GOP of 60 (2 s) · B-frames · 1.5% loss",
  );
});
