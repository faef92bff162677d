export type BucketState = "idle" | "filling" | "waiting" | "dumping";

export interface Bucket {
  state: BucketState;
  camera?: string;
  bytes: number;
}

export interface Disk {
  id: string;
  name: string;
  node?: string;
  state: "ok" | "slow" | "full" | "missing" | "failed";
  accepts: boolean;
  used_bytes: number;
  free_bytes: number;
  capacity_bytes: number;
  write_mbps: number;
  pending_files: number;
}

export interface Recording {
  camera: string;
  on: boolean;
  first?: string;
  last?: string;
  bytes: number;
  hours_left: number | null;
}

export interface Recorder {
  buckets: Bucket[];
  disks: Disk[];
  recordings: Recording[];
  max_age_hours: number;
  max_gb: number;
  room_bytes: number;
  hours_left: number | null;
}

export interface Timeline {
  from: string;
  to: string;
  stretches: { from: string; to: string; away: boolean }[];
  faces: (number | null)[];
}

/** In milliseconds from 1970. */
export interface Span {
  from: number;
  to: number;
}
