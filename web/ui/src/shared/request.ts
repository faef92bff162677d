/** A reply that is not a success. Its message says what failed and what to do. */
export class Refusal extends Error {
  /** The API's code, or "unreachable" when no reply came. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

const timeoutMs = 20_000;

function unreachable(): Refusal {
  return new Refusal("unreachable", "The appliance is not answering. Check that it is running and on this network.");
}

/** Calls the API with the session cookie. It throws only a Refusal. */
export function request<T = void>(method: string, path: string, body?: object): Promise<T> {
  return exchange(method, `/api/v1/${path}`, body);
}

/** Like request, for any of the appliance's addresses that speak JSON. */
export async function exchange<T>(method: string, url: string, body?: object): Promise<T> {
  let response: Response;
  let reply: unknown;
  try {
    response = await fetch(url, {
      method,
      signal: AbortSignal.timeout(timeoutMs),
      ...(body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) }),
    });
    reply = response.status === 204 ? undefined : await response.json();
  } catch {
    throw unreachable();
  }
  if (response.ok) return reply as T;
  const { code, error } = reply as { code: string; error: string };
  throw new Refusal(code, error);
}

/** Posts a file to the API, reporting the share that has been sent. Unlike fetch, XMLHttpRequest can do that everywhere. */
export function upload(path: string, file: File, signal: AbortSignal, onProgress: (share: number) => void) {
  return new Promise<void>((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open("POST", `/api/v1/${path}`);
    xhr.responseType = "json";
    xhr.upload.addEventListener("progress", ({ loaded, total }) => onProgress(total ? loaded / total : 1));
    xhr.addEventListener("loadend", () => {
      if (xhr.status === 201) resolve();
      else reject(xhr.response?.error ? new Refusal(xhr.response.code, xhr.response.error) : unreachable());
    });
    signal.addEventListener("abort", () => xhr.abort());
    xhr.send(file);
  });
}

/** A template for API paths that escapes each value, so that a name cannot change the route. */
export function route(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
