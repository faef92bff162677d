import { useCallback, useState } from "preact/hooks";

/** Tracks something that the user asked for: whether it is under way, and why it last failed. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const run = useCallback((action: () => Promise<unknown>) => {
    setState({ busy: true });
    action().then(
      () => setState({ busy: false }),
      (error: Error) => setState({ busy: false, error: error.message }),
    );
  }, []);
  return { ...state, run };
}
