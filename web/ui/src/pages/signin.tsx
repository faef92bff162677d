import "../styles/base.css";
import { useEffect, useState } from "preact/hooks";
import { Banner, Brand, Copyable, Field } from "../shared/controls.tsx";
import { mountWithSecret } from "../shared/mount.ts";
import { request } from "../shared/request.ts";
import { useAction } from "../shared/useAction.ts";

// The dashboard's own fragments start with a slash, and arrive here when it redirects.
const fragment = location.hash.slice(1);
const [linkSecret, destination] = fragment.startsWith("/") ? ["", `/#${fragment}`] : [fragment, "/"];
if (linkSecret) history.replaceState(null, "", location.pathname);

async function signIn(secret: string) {
  await request("POST", "session", { secret });
  location.replace(destination);
}

/** A spent link is no reason to stop someone whom it has already signed in. */
async function followLink() {
  try {
    await signIn(linkSecret);
  } catch (refusal) {
    await request("GET", "status").catch(() => Promise.reject(refusal));
    location.replace(destination);
  }
}

function SignIn() {
  const [token, setToken] = useState("");
  const { busy, error, run } = useAction();
  useEffect(() => {
    if (linkSecret) run(followLink);
  }, [run]);

  function submit(event: Event) {
    event.preventDefault();
    run(() => signIn(token));
  }

  return (
    <main class="sheet stack">
      <Brand />
      <form class="card stack" onSubmit={submit}>
        <h1>Sign in</h1>
        <Banner message={error} />
        <div class="stack tight">
          <p>Run this on the appliance, and open the link that it prints.</p>
          <Copyable text="mobilestorm link" what="the command" />
        </div>
        <Field label="Or enter the operator token">
          <input
            type="password"
            name="token"
            autocomplete="current-password"
            required
            value={token}
            onInput={(event) => setToken(event.currentTarget.value)}
          />
        </Field>
        <button class="button primary" disabled={busy}>
          {busy ? "Signing in…" : "Sign in"}
        </button>
      </form>
    </main>
  );
}

mountWithSecret("Sign in", <SignIn />);
