export interface Alert {
  id: string;
  kind: keyof typeof kindNames;
  message: string;
  raised: string;
  cleared?: string;
}

export interface Webhook {
  id: string;
  origin: string;
  waiting: number;
  delivered?: string;
  error?: string;
}

export const alertsLink = "#/alerts";

export const kindNames = {
  zone_over_limit: "Zone over its limit",
  camera_down: "Camera down",
  cluster_overloaded: "Cluster overloaded",
  disk_filling: "Disk filling",
  disk_trouble: "Disk trouble",
};
