import type { Signal } from "./cameras/signal.ts";

// The parts of the API's replies that the dashboard reads. web/api documents each field.

export interface Status {
  version: string;
  detector: string;
  store: "embedded" | "zookeeper";
  notices: string[];
  outgoing_mbps: number;
  budget_mbps: number;
  appliances: { id: string; name: string; site: string; url: string; leader: boolean; self: boolean }[];
}

/** x, y, width and height as shares of the upright picture. */
export type Area = [number, number, number, number];

export interface Camera {
  name: string;
  cluster: string;
  source: "push" | "pull" | "file";
  url?: string;
  state: "waiting" | "connecting" | "live" | "failed" | "elsewhere";
  paused: boolean;
  error?: string;
  home_url?: string;
  mode: "video" | "static";
  min_face?: number;
  min_face_in_use?: number;
  scan_cost?: number;
  zones: { name: string; area: Area; limit?: number; faces: number | null }[];
  lookahead: number;
  max_delay: number;
  attributes: boolean;
  priority: number;
  privacy: boolean;
  areas: Area[];
  trusted: { enough: boolean; summary: string };
  record: boolean;
  sound: boolean;
  sound_arriving: boolean;
  codec?: string;
  width?: number;
  height?: number;
  input_fps: number;
  input_mbps: number;
  signal: Signal;
  fps: number;
  latency_ms: number;
  faces: number;
  viewers: number;
  low_rate_viewers: number;
  outgoing_mbps: number;
  frames_skipped: number;
  viewer_url: string;
  whep_url: string;
  rendered_rtsp_url: string;
  rendered_whep_url: string;
  snapshot_url: string;
  camera_page_url?: string;
  whip_url?: string;
  rtsp_publish_url?: string;
  topology: Topology;
}

export interface Topology {
  components: { name: string; tasks: number; failures: number }[];
  edges: { from: string; to: string; grouping: string; rate: number }[];
}

export type Size = number | "all" | "auto";

export interface Cluster {
  id: string;
  name: string;
  size: Size;
  require_approval: boolean;
  join_url: string;
  fps: number;
  nodes: Node[];
  load: Load;
}

export interface Load {
  percent: number;
  state: "ok" | "lean" | "shedding";
  nodes_needed: number;
  advice: string;
  cameras: { name: string; shed_percent: number }[];
}

export interface Node {
  id: string;
  name: string;
  kind: string;
  state: "busy" | "free" | "paused" | "lost";
  reason: string;
  approved: boolean;
  trusted: boolean;
  storage: boolean;
  offers_storage: boolean;
  paused: boolean;
  decoder: string;
  suspect: boolean;
  appliance: boolean;
  executors: number;
  fps: number;
  capacity_fps: number | null;
  cpu: number | null;
  memory: number | null;
  battery: number | null;
  charging: boolean;
  battery_floor: number;
  temperature: number | null;
  rtt_ms: number | null;
  tasks: Task[];
}

export interface Task {
  camera: string;
  component: string;
}

export interface Activity {
  samples: Sample[];
  gops: Gop[];
  events: LogEvent[];
}

export interface Sample {
  time: string;
  size: number;
  input_fps: number;
  fps: number;
}

export interface Gop {
  time: string;
  camera: string;
  number: number;
  frames: number;
  node: string;
  node_id: string;
  attempts: number;
}

export interface LogEvent {
  time: string;
  kind: "joined" | "left" | "suspect" | "lost" | "paused" | "resized" | "replay" | "failure";
  message: string;
}

export interface Poster {
  url: string;
  certificate_warning: boolean;
}

export interface PhoneTest {
  id: string;
  url: string;
  stage: "awaited" | "arrived" | "secure" | "connected";
  address: string;
  protocol: string;
  unfit: string;
  advice: string[];
}

export interface Job {
  id: string;
  name: string;
  cluster: string;
  state: "running" | "done" | "failed" | "cancelled";
  error?: string;
  waiting?: string;
  frames: number;
  frames_done: number;
  submitted: string;
  deadline?: string;
  predicted_finish?: string;
  finished?: string;
  shares: { node: string; frames: number }[];
  summary?: JobSummary;
}

export interface JobSummary {
  seconds: number;
  frames: number;
  frames_with_faces: number;
  mean_faces: number;
  peak_faces: number;
  peak_time: number;
  tracks: number;
}
