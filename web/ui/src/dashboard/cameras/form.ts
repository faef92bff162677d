/** The API's CameraConfig from the form. What was left blank is left out, so that the appliance's defaults apply. */
export function cameraConfig(form: FormData) {
  const typed = (key: string) => (form.get(key) as string | null) || undefined;
  const text = (key: string) => typed(key)?.trim() || undefined;
  const number = (key: string, perUnit = 1) => (text(key) === undefined ? undefined : Number(text(key)) / perUnit);
  return {
    name: text("name"),
    url: text("url"),
    username: text("username"),
    password: typed("password"),
    mode: text("mode"),
    min_face: number("min_face_percent", 100),
    lookahead: number("lookahead"),
    max_delay: number("max_delay"),
  };
}

/** The first of "Camera 1", "Camera 2" and so on that is free. */
export function suggestName(taken: string[]): string {
  let number = 1;
  while (taken.includes(`Camera ${number}`)) number++;
  return `Camera ${number}`;
}
