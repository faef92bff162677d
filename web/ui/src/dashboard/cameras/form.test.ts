import assert from "node:assert/strict";
import { test } from "node:test";
import { cameraConfig, suggestName } from "./form.ts";

function sent(fields: Record<string, string>): unknown {
  const form = new FormData();
  for (const [key, value] of Object.entries(fields)) form.set(key, value);
  return JSON.parse(JSON.stringify(cameraConfig(form)));
}

const unticked = { privacy: false, attributes: false, sound: false };

test("blank settings are left to the appliance", () => {
  assert.deepEqual(sent({ name: " Door ", url: "", password: "", lookahead: "", max_delay: " " }), { ...unticked, name: "Door" });
});

test("a look-ahead of zero is sent, a percentage becomes a share, and a password keeps its spaces", () => {
  assert.deepEqual(sent({ lookahead: "0", min_face_percent: "2.5", password: " p@ss ", privacy: "on" }), {
    ...unticked,
    privacy: true,
    lookahead: 0,
    min_face: 0.025,
    password: " p@ss ",
  });
});

test("the suggested name is free", () => {
  assert.equal(suggestName(["Camera 1", "Camera 3"]), "Camera 2");
});
