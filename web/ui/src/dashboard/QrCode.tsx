import { useMemo } from "preact/hooks";
import { encode } from "uqr";

/** Black on white in either theme, with the full quiet zone, since some scanners need both. */
export function QrCode({ text, label }: { text: string; label: string }) {
  const { size, path } = useMemo(() => {
    const code = encode(text, { border: 4 });
    const modules = code.data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
    return { size: code.size, path: modules.join("") };
  }, [text]);
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} shape-rendering="crispEdges">
      <title>{label}</title>
      <path d={path} />
    </svg>
  );
}
