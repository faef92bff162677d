/** The text of a QR code that phones' cameras offer to join as a Wi-Fi network. */
export function wifiCode(name: string, password: string): string {
  const security = password ? `T:WPA;P:${escaped(password)}` : "T:nopass";
  return `WIFI:S:${escaped(name)};${security};;`;
}

function escaped(text: string): string {
  return text.replaceAll(/[\\;,:"]/g, String.raw`\$&`);
}
