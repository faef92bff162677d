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
    throw new Refusal("unreachable", "The appliance is not answering. Check that it is running and on this network.");
  }
  if (response.ok) return reply as T;
  const { code, error } = reply as { code: string; error: string };
  throw new Refusal(code, error);
}

/** A template for API paths that escapes each value, so that a name cannot change the route. */
export function route(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
