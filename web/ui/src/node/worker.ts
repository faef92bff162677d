// A Web Worker of the node. Its first message gives it its part.
import { execute } from "./executor.ts";
import type { ExecutorStart, SupervisorStart } from "./messages.ts";
import { supervise } from "./supervisor.ts";

addEventListener(
  "message",
  ({ data }: MessageEvent<SupervisorStart | ExecutorStart>) =>
    void (data.role === "supervisor" ? supervise(data) : execute(data)),
  { once: true },
);
