// web/api/topology.go documents each field.

export interface Graph {
  name: string;
  cluster: string;
  kind: "camera" | "job" | "user";
  state: "waiting" | "running" | "paused" | "finished" | "failed" | "elsewhere";
  error?: string;
  finite: boolean;
  components: Component[];
  edges: Edge[];
}

export interface Component {
  name: string;
  spout: boolean;
  home: boolean;
  tasks: number;
  most_tasks: number;
  nodes: string[];
  received: number;
  emitted: number;
  latency_ms: number;
  capacity: number;
  errors: number;
  replays: number;
  last_error?: { time: string; node: string; message: string };
}

export interface Edge {
  from: string;
  to: string;
  stream?: string;
  grouping: string;
  rate: number;
}

export interface Output {
  time: string;
  output: string;
  key?: string;
  text?: string;
  bytes?: string;
}
