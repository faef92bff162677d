const paths = {
  alert: "M12 3 2 20h20zM12 10v4M12 17v.1",
  bolt: "M14.5 1 5 14h6l-1.5 9L19 10h-6z",
  camera: "M3 6h12v12H3zM15 10l6-3v10l-6-3",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-7",
  check: "m4 12 5 5L20 6",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 3v12M7 10l5 5 5-5M4 20h16",
  exit: "M10 4H4v16h6M15 7l5 5-5 5M20 12H9",
  expand: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  file: "M6 3h8l5 5v13H6zM11 12v5l4-2.5z",
  laptop: "M5 5h14v10H5zM2 19h20",
  muted: "M3 9v6h4l5 4V5L7 9zM16 9.5l5 5M21 9.5l-5 5",
  network: "M9 3h6v6H9zM3 16h6v5H3zM15 16h6v5h-6zM12 9v3M6 16v-4h12v4",
  pause: "M8 5v14M16 5v14",
  phone: "M7 2h10v20H7zM11 18h2",
  play: "M7 4v16l13-8z",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  print: "M7 8V3h10v5M7 17H3V8h18v9h-4M7 13h10v8H7z",
  renew: "M20 12a8 8 0 1 1-2.5-5.8L20 9M20 4v5h-5",
  settings: "M4 7h9M17 7h3M4 17h3M11 17h9M13 5v4h4V5zM7 15v4h4v-4z",
  share: "M12 15V3M8 7l4-4 4 4M5 12v9h14v-9",
  shield: "M12 3 4 6v6c0 4.5 3.5 7.5 8 9 4.5-1.5 8-4.5 8-9V6z",
  shrink: "M9 4v5H4M15 4v5h5M9 20v-5H4M15 20v-5h5",
  signal: "M12 12v.1M8.5 8.5a5 5 0 0 0 0 7M15.5 8.5a5 5 0 0 1 0 7M5 5a10 10 0 0 0 0 14M19 5a10 10 0 0 1 0 14",
  smile: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M8.5 14a4 4 0 0 0 7 0M9 9.5v.1M15 9.5v.1",
  sound: "M3 9v6h4l5 4V5L7 9zM15.5 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  upload: "M12 16V4M7 9l5-5 5 5M4 20h16",
};

export type IconName = keyof typeof paths;

/** A decoration: the control that holds it carries the words. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
