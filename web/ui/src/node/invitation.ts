export interface Invitation {
  cluster: string;
  token: string;
}

/** Reads a join link's fragment, CLUSTER.TOKEN.FINGERPRINT. The fingerprint is for native nodes. */
export function parseInvitation(hash: string): Invitation | undefined {
  const [, cluster, token] = hash.match(/^#(.+)\.(\w+)\.[^.]+$/) ?? [];
  try {
    return cluster && token ? { cluster: decodeURIComponent(cluster), token } : undefined;
  } catch {
    return undefined;
  }
}
