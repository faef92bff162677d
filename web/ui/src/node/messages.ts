// What the page and its Web Workers say to each other.
import type { Kit } from "./kit.ts";

/** Go's node.Hello. */
export interface Hello {
  cluster: string;
  token: string;
  name: string;
  executors: number;
  detector: string;
  codecs: string[];
  battery_floor: number;
}

/** Go's node.Health. */
export interface Health {
  battery?: number;
  charging?: boolean;
}

/** Go's node.Status. */
export interface Status {
  links: number;
  resting?: string;
  idle?: string;
  frames: number;
  share: number;
}

export interface SupervisorStart {
  role: "supervisor";
  kit: Kit;
  hello: Hello;
  health: Health;
  address: string;
  fingerprint: Uint8Array;
}

export interface ExecutorStart {
  role: "executor";
  kit: Kit;
  id: string;
  index: number;
  executors: number;
  detectorName: string;
  port: MessagePort;
}

export type ToSupervisor =
  { kind: "health"; health: Health } | { kind: "interruption"; reason: string } | { kind: "stop" };

export type FromSupervisor =
  | { kind: "dial"; address: string; port: MessagePort }
  | { kind: "status"; status: Status }
  | { kind: "workerFailed"; cause: string }
  | { kind: "ended"; failure?: string };

export interface SandboxStart {
  role: "sandbox";
}

export type SandboxRequest = WebAssembly.Module | Uint8Array<ArrayBuffer>;

export type Outcome = { reply: Uint8Array } | { trap: string; stderr: string };
