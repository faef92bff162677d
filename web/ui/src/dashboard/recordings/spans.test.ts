import assert from "node:assert/strict";
import { test } from "node:test";
import { bars, byteSize, localInput, momentOf, replayLink, zoom } from "./spans.ts";

test("zooming stays within the recording, and ends at all of it", () => {
  const all = { from: 0, to: 100_000 };
  assert.deepEqual(zoom(all, all, 0.25, 50_000), { from: 37_500, to: 62_500 });
  assert.deepEqual(zoom(all, all, 0.01, 99_000), { from: 90_000, to: 100_000 });
  assert.equal(zoom({ from: 0, to: 30_000 }, all, 4, 0), undefined);
});

test("an empty room has a bar, and time that was not analysed has none", () => {
  assert.equal(bars([0, null, 4], 4), "M0 1V0.950h1V1zM2 1V0.000h1V1z");
});

test("links and inputs give back their moment", () => {
  assert.equal(momentOf(replayLink("a/1", 1234)), 1234);
  assert.equal(momentOf(replayLink("a/1")), undefined);
  const time = Date.UTC(2030, 6, 1, 12, 30, 15);
  assert.equal(new Date(localInput(time)).getTime(), time);
});

test("sizes have a unit that suits them", () => {
  assert.deepEqual([0, 2.5e6, 72e9, 3e15].map(byteSize), ["0 MB", "2.5 MB", "72 GB", "3000 TB"]);
});
