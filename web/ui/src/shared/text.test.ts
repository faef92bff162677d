import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { joinCommand, rate, sentence } from "./text.ts";

test("a message becomes a sentence, but an address or a key keeps its case", () => {
  assert.equal(sentence("the password is wrong"), "The password is wrong.");
  assert.equal(sentence("ZooKeeper is down."), "ZooKeeper is down.");
  assert.equal(sentence("rtsp://door is silent"), "rtsp://door is silent.");
  assert.equal(sentence("min_face is too small"), "min_face is too small.");
});

test("rates keep a decimal only below ten", () => {
  assert.deepEqual([0, 0.96, 9.94, 9.96, 29.97].map(rate), ["0", "1.0", "9.9", "10", "30"]);
});

test("a shell takes any join link as one word", () => {
  const link = "https://host/join#a'; echo b $(echo c) `echo d` &";
  const script = `mobilestorm() { printf '%s|' "$@"; }; ${joinCommand(link)}`;
  assert.equal(execFileSync("sh", ["-c", script], { encoding: "utf8" }), `node|--join|${link}|`);
});
