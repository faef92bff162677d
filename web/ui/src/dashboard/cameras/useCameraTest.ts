import { useRef, useState } from "preact/hooks";
import { request } from "../../shared/request.ts";
import { cameraConfig } from "./form.ts";
import type { CameraTest } from "./Preview.tsx";

const sourceFields = new Set(["kind", "url", "username", "password"]);

/** The test of the source that a form names. An answer counts only while the form still names that source. */
export function useCameraTest() {
  const [state, setState] = useState<{ busy?: boolean; result?: CameraTest; error?: string }>({});
  const turnRef = useRef(0);

  function run(form: FormData) {
    const { url, username, password, privacy } = cameraConfig(form);
    const turn = ++turnRef.current;
    setState({ busy: true });
    request<CameraTest>("POST", "camera-tests", { url, username, password, privacy }).then(
      (result) => turn === turnRef.current && setState({ result }),
      (error: Error) => turn === turnRef.current && setState({ error: error.message }),
    );
  }

  function noteEdit({ target }: Event) {
    if (!sourceFields.has((target as HTMLInputElement).name)) return;
    turnRef.current++;
    setState({});
  }

  return { ...state, run, noteEdit };
}
