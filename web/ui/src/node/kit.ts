/** The files that a node runs on. A build with BlazeFace has no use for the ONNX runtime. */
export type Kit = Record<"worker" | "program" | "detector" | "mesh" | "litert", Blob> & { onnx?: Blob };

interface KitFile {
  part: keyof Kit;
  /** It holds a hash of the content. */
  url: string;
  size: number;
  wireSize: number;
}

/** Filled in by build.js. */
declare const kitManifest: { detector: string; files: KitFile[] };

const { detector, files } = kitManifest;
export const detectorName = detector;
export const downloadSize = files.reduce((sum, file) => sum + file.wireSize, 0);

/** Gets the kit from this browser's storage, and what is not there from the appliance. Progress runs from 0 to 1. */
export async function fetchKit(signal: AbortSignal, onProgress: (share: number) => void): Promise<Kit> {
  // The HTTP cache is off after a certificate warning. This one is not, though it may be full or forbidden.
  const cache = await globalThis.caches?.open("kit").catch(() => undefined);
  for (const stored of (await cache?.keys()) ?? []) {
    if (!files.some((file) => stored.url.endsWith(file.url))) await cache?.delete(stored);
  }
  let received = 0;
  const parts = files.map(async (file) => {
    const advance = (bytes: number) => onProgress((received += (bytes / file.size) * file.wireSize) / downloadSize);
    let content = await cache
      ?.match(file.url)
      .then((stored) => stored?.blob())
      .catch(() => undefined);
    if (content?.size === file.size) {
      advance(file.size);
    } else {
      content = await download(file, signal, advance);
      await cache?.put(file.url, new Response(content)).catch(() => {});
    }
    return [file.part, content];
  });
  return Object.fromEntries(await Promise.all(parts));
}

async function download(file: KitFile, signal: AbortSignal, advance: (bytes: number) => void): Promise<Blob> {
  const chunks: BlobPart[] = [];
  let outdated = false;
  try {
    const response = await fetch(file.url, { signal });
    outdated = response.status === 404;
    const reader = response.ok ? response.body?.getReader() : undefined;
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      chunks.push(chunk.value);
      advance(chunk.value.length);
    }
  } catch {
    // The size below tells.
  }
  const content = new Blob(chunks);
  if (content.size === file.size) return content;
  throw new Error(
    outdated
      ? "The event’s software has been updated. Reload this page."
      : "The download broke off. Check that you are on the event’s Wi-Fi, and join again.",
  );
}
