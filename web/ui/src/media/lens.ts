/** Lists the cameras of this device. Browsers name them only once the page may use one. */
export async function listLenses(): Promise<{ id: string; label: string }[]> {
  const devices = isSecureContext ? await navigator.mediaDevices.enumerateDevices() : [];
  return devices
    .filter(({ kind, deviceId }) => kind === "videoinput" && deviceId)
    .map(({ deviceId, label }, index) => ({ id: deviceId, label: label || `Camera ${index + 1}` }));
}

/** Opens a lens, or else the one that faces away from its owner. */
export async function openLens(id: string | undefined): Promise<MediaStreamTrack> {
  const choice = id ? { deviceId: { exact: id } } : { facingMode: "environment" };
  const stream = await navigator.mediaDevices.getUserMedia({ video: { ...choice, width: 1280, height: 720, frameRate: 30 } });
  const [track] = stream.getVideoTracks();
  if (!track) throw new DOMException("The stream has no video.", "NotFoundError");
  return track;
}

/** Opens the microphone for a room rather than for a call. */
export async function openMicrophone(): Promise<MediaStreamTrack | undefined> {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: false, noiseSuppression: false } });
  return stream.getAudioTracks()[0];
}

/** Says why a lens did not open, and what to do. */
export function explain(error: Error): string {
  if (!isSecureContext) return "A browser lets a page use the camera only over HTTPS. Open the https:// link.";
  switch (error.name) {
    case "NotAllowedError":
      return "This page may not use the camera. Allow it in the site's settings, beside the address bar, and start again.";
    case "NotFoundError":
      return "This device has no camera. Connect one and start again.";
    case "OverconstrainedError":
      return "That camera is no longer connected. Choose another.";
    case "NotReadableError":
    case "AbortError":
      return "The camera is in use. Close the app or tab that has it and start again.";
    default:
      return `The camera did not start: ${error.message}`;
  }
}
