import assert from "node:assert/strict";
import { test } from "node:test";
import { parseInvitation } from "./invitation.ts";

test("only the cluster may hold dots and escapes", () => {
  assert.deepEqual(parseInvitation("#b%C3%BChne.2.TOKEN7.abc"), { cluster: "bühne.2", token: "TOKEN7" });
  for (const damaged of ["", "#", "#default.TOKEN7", "#%zz.TOKEN7.abc", "#default.TÖKEN.abc"]) {
    assert.equal(parseInvitation(damaged), undefined, damaged);
  }
});
