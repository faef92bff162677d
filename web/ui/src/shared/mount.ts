import { type ComponentChild, render } from "preact";

/** Shows a page whose secret is in the fragment. Pasting a newer link changes only that, and loads nothing by itself. */
export function mountWithSecret(title: string, page: ComponentChild): void {
  document.title = `${title} · Mobile Storm`;
  addEventListener("hashchange", () => location.reload());
  render(page, document.body);
}

/** The camera that a /watch or /camera link names, and its WHEP or WHIP address. */
export function linkedCamera(protocol: "whep" | "whip"): { name: string; url: string } {
  const segment = location.pathname.split("/")[2] ?? "";
  const query = new URLSearchParams({ key: location.hash.slice(1) });
  return { name: decodeURIComponent(segment), url: `${location.origin}/${protocol}/${segment}?${query}` };
}
