import assert from "node:assert/strict";
import { test } from "node:test";
import { MessageReader, StreamClock } from "./messages.ts";

function message(header: object, data: number[]): number[] {
  const text = [...new TextEncoder().encode(JSON.stringify(header))];
  return [0, 0, 0, text.length, 0, 0, 0, data.length, ...text, ...data];
}

test("messages come out whole however the stream is cut", () => {
  const stream = new Uint8Array([...message({ kind: "key", codec: "é" }, [1, 2, 3]), ...message({ kind: "heartbeat" }, [])]);
  for (let size = 1; size <= stream.length; size++) {
    const reader = new MessageReader();
    const read = [];
    for (let at = 0; at < stream.length; at += size) read.push(...reader.read(stream.subarray(at, at + size)));
    assert.deepEqual(read, [
      { kind: "key", codec: "é", data: new Uint8Array([1, 2, 3]) },
      { kind: "heartbeat", data: new Uint8Array() },
    ]);
  }
});

test("the clock skips a GOP that is past, ignores a late picture, and follows a slower network", () => {
  const clock = new StreamClock();
  clock.note(-3000, 500);
  clock.note(0, 510);
  assert.equal(clock.local(0), 510);
  clock.note(40, 950);
  assert.ok(clock.local(0) < 520);
  for (let due = 80; due < 30_000; due += 40) clock.note(due, due + 910);
  assert.equal(clock.local(0), 910);
});
