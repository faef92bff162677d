/** A codec string for each codec that a node may declare, by FFmpeg's name for it. */
const codecSamples = { h264: "avc1.640028", hevc: "hev1.1.6.L123.B0", vp8: "vp8" };

/** A function that returns `i8x16.splat(0)`, which only a browser with SIMD finds valid. */
const simdProbe = "\0asm\x01\0\0\0\x01\x05\x01\x60\0\x01\x7b\x03\x02\x01\0\x0a\x08\x01\x06\0\x41\0\xfd\x0f\x0b";

const advice = "Open this link in an up-to-date Chrome, or in Safari on iOS 16.4 or later.";

export async function decodableCodecs(): Promise<string[]> {
  const codecs = [];
  for (const [name, codec] of Object.entries(codecSamples)) {
    const answer = await VideoDecoder.isConfigSupported({ codec }).catch(() => undefined);
    if (answer?.supported) codecs.push(name);
  }
  return codecs;
}

/** Says why this browser cannot be a node and what to do, or nothing if it can. */
export async function whyUnsupported(): Promise<string | undefined> {
  if (!isSecureContext) return "This page was opened without HTTPS. Scan the organiser’s QR code again.";
  if (typeof WebAssembly === "undefined") {
    return "This browser has WebAssembly turned off, as Lockdown Mode does. Allow it for this site, or use another browser.";
  }
  if (!WebAssembly.validate(Uint8Array.from(simdProbe, (byte) => byte.charCodeAt(0)))) {
    return `This browser is too old to run the face detector. ${advice}`;
  }
  if (typeof RTCPeerConnection === "undefined") {
    return "This browser has WebRTC turned off, so video cannot reach it. Turn it on, or use another browser.";
  }
  if (typeof VideoDecoder === "undefined") return `This browser does not let pages decode video. ${advice}`;
  if (!(await decodableCodecs()).includes("h264")) return `This browser cannot decode H.264 video. ${advice}`;
  return undefined;
}
