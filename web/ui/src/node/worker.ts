// A Web Worker of the node. Its first message gives it its part.
import { execute } from "./executor.ts";
import { hostGuest } from "./guest.ts";
import type { ExecutorStart, SandboxStart, SupervisorStart } from "./messages.ts";
import { supervise } from "./supervisor.ts";

function start({ data }: MessageEvent<SupervisorStart | ExecutorStart | SandboxStart>): void {
  if (data.role === "supervisor") void supervise(data);
  else if (data.role === "executor") void execute(data);
  else hostGuest();
}

addEventListener("message", start, { once: true });
