import "../styles/base.css";
import "../styles/screen.css";
import { keepAwake } from "../media/wakelock.ts";
import { linkedCamera, mountWithSecret } from "../shared/mount.ts";
import { Screen } from "../shared/Screen.tsx";

const { name, url } = linkedCamera("whep");
keepAwake();
mountWithSecret(
  name,
  <main class="theatre">
    <Screen whepUrl={url} />
  </main>,
);
