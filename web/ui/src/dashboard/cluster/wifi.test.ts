import assert from "node:assert/strict";
import { test } from "node:test";
import { wifiCode } from "./wifi.ts";

test("a network's name and password cannot add fields to its code", () => {
  assert.equal(wifiCode("Hall", ""), "WIFI:S:Hall;T:nopass;;");
  assert.equal(wifiCode('a;T:"b"', String.raw`c\,d`), String.raw`WIFI:S:a\;T\:\"b\";T:WPA;P:c\\\,d;;`);
});
