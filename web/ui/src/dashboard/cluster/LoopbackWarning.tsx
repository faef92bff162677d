import { Banner } from "../../shared/controls.tsx";

/** Shown beside a link that no phone can open. */
export function LoopbackWarning({ url }: { url: string }) {
  if (!/^(127\.[\d.]+|\[::1]|localhost)$/.test(new URL(url).hostname)) return null;
  return (
    <Banner
      tone="warn"
      message="Only this computer can open this link. Connect it to a network, and start without a loopback --host."
    />
  );
}
