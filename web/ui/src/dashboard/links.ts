export const camerasLink = "#/";
export const jobsLink = "#/jobs";

export function clusterLink(id: string): string {
  return `#/clusters/${encodeURIComponent(id)}`;
}

export function posterLink(cluster: string): string {
  return `${clusterLink(cluster)}/poster`;
}

/** The same resource at the address that this page came from, whose certificate the browser already accepts. */
export function onThisOrigin(url: string): string {
  const { pathname, search, hash } = new URL(url, location.href);
  return location.origin + pathname + search + hash;
}

export function topologyLink(name: string): string {
  return `#/topologies/${encodeURIComponent(name)}`;
}
