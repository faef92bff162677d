import assert from "node:assert/strict";
import { test } from "node:test";
import { Stream } from "./stream.ts";

test("a stream gives all that was written, in pieces, and then why it ended", async () => {
  const { port1, port2 } = new MessageChannel();
  const [writer, reader] = [new Stream(port1), new Stream(port2)];
  writer.write(Uint8Array.of(1, 2, 3));
  writer.write(new Uint8Array());
  writer.close({ message: "revoked", lasting: true });
  assert.deepEqual([...(await reader.read(2))], [1, 2]);
  assert.deepEqual([...(await reader.read(2))], [3]);
  await assert.rejects(reader.read(2), { message: "revoked", lasting: true });
});

test("closing a stream ends a read that waits", async () => {
  const stream = new Stream(new MessageChannel().port1);
  const reading = stream.read(1);
  stream.close();
  await assert.rejects(reading, /closed/);
});
