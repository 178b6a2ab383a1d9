import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Command } from "../api/useCommand";
import { Words } from "../text/Text";

interface Props {
  title: string;
  onClose: () => void;
  /** Names the button that closes it, where each change is saved as it is made. */
  dismiss?: string;
  /** What the dialog runs, for its failure. */
  command: Command;
  /** The button that submits it. Without one, its content has the buttons. */
  submit?: { label: string; onSubmit: () => void; destructive?: boolean; disabled?: boolean };
  children: ComponentChildren;
}

/** A dialog that is open for as long as it is rendered. */
export function Modal({ title, onClose, dismiss = "Cancel", command, submit, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back to what opened it.
    return () => element?.close();
  }, []);
  const blocked = command.running || submit?.disabled;
  const onSubmit = (event: Event) => {
    event.preventDefault();
    if (!blocked) submit?.onSubmit();
  };
  // The event of a dialog that has left comes late, and must not close the next.
  const onClosed = () => dialog.current?.isConnected && onClose();
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClosed}>
      <form class="modal" onSubmit={onSubmit}>
        <h2 id={heading}>
          <Words text={title} />
        </h2>
        {children}
        {command.failure && (
          <p class="failure" role="alert">
            <Words text={command.failure} />
          </p>
        )}
        <div class="actions">
          <button type="button" onClick={onClose}>
            {dismiss}
          </button>
          {submit && (
            <button type="submit" class={submit.destructive ? "destructive" : "primary"} aria-disabled={blocked}>
              {submit.label}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
