import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Banner, IconButton } from "../shared/controls.tsx";
import { Icon, type IconName } from "../shared/Icon.tsx";
import { useAction } from "../shared/useAction.ts";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, aside, onClose, children }: DialogProps & { aside?: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("[data-first-focus]")?.focus();
    // Closing, rather than only removing, returns the focus to the button that opened it.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby={titleId} onClose={onClose}>
      <div class="stack padded">
        <header class="titled">
          <h2 id={titleId}>{title}</h2>
          {aside}
          <IconButton icon="close" label="Close" onClick={onClose} />
        </header>
        {children}
      </div>
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  verb: string;
  danger?: boolean;
  onSubmit: (form: FormData) => Promise<unknown>;
  /** If set, this is a step that comes first: it is called in place of onSubmit, and the dialog stays. */
  onEarlySubmit?: (() => void) | undefined;
  onInput?: (event: Event) => void;
}

/** A dialog that does one thing. It closes on success, and otherwise stays and says why. */
export function FormDialog({ title, verb, danger, onSubmit, onEarlySubmit, onInput, onClose, children }: FormDialogProps) {
  const { busy, error, run } = useAction();
  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (onEarlySubmit) return onEarlySubmit();
    const form = new FormData(event.target as HTMLFormElement);
    run(() => onSubmit(form).then(onClose));
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <form class="stack" onSubmit={submit} onInput={onInput}>
        {children}
        <footer class="row outcome">
          <Banner message={error} />
          <button type="button" class="button push" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class={danger ? "button danger" : "button primary"} disabled={busy}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

interface ConfirmButtonProps {
  icon: IconName;
  /** Names the button, and then the one that confirms. */
  verb: string;
  iconOnly?: boolean;
  question: string;
  consequence: string;
  action: () => Promise<unknown>;
}

/** A button for what cannot be undone, which asks first. */
export function ConfirmButton({ icon, verb, iconOnly, question, consequence, action }: ConfirmButtonProps) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      {iconOnly ? (
        <IconButton icon={icon} label={verb} onClick={() => setAsking(true)} />
      ) : (
        <button type="button" class="button" onClick={() => setAsking(true)}>
          <Icon name={icon} /> {verb}
        </button>
      )}
      {asking && (
        <FormDialog title={question} verb={verb} danger onSubmit={action} onClose={() => setAsking(false)}>
          <p>{consequence}</p>
        </FormDialog>
      )}
    </>
  );
}
