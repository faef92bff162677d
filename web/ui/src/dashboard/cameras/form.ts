/** For an input whose text a browser must not change. */
export const verbatim = { autocomplete: "off", autocapitalize: "off", spellcheck: false } as const;

/** The API's CameraConfig from the form. What was left blank is left out, so that the appliance's defaults apply. */
export function cameraConfig(form: FormData) {
  return {
    name: text(form, "name"),
    url: text(form, "url"),
    username: text(form, "username"),
    password: (form.get("password") as string | null) || undefined,
    privacy: form.has("privacy"),
    ...cameraSettings(form),
  };
}

/** The part of it that can be changed later. */
export function cameraSettings(form: FormData) {
  const number = (key: string, perUnit = 1) => (text(form, key) === undefined ? undefined : Number(text(form, key)) / perUnit);
  return {
    mode: text(form, "mode"),
    min_face: number("min_face_percent", 100),
    lookahead: number("lookahead"),
    max_delay: number("max_delay"),
    priority: number("priority"),
    attributes: form.has("attributes"),
    sound: form.has("sound"),
  };
}

function text(form: FormData, key: string): string | undefined {
  return (form.get(key) as string | null)?.trim() || undefined;
}

/** The first of "Camera 1", "Camera 2" and so on that is free. */
export function suggestName(taken: string[]): string {
  let number = 1;
  while (taken.includes(`Camera ${number}`)) number++;
  return `Camera ${number}`;
}
