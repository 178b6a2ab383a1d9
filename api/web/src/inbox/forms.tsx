import { focusOnMount, submitOnEnter } from "../shell/shortcuts";
import { Exact, hasHidden, Words } from "../text/Text";
import { useArmed } from "./useSteady";

/** The attributes of a button that answers. */
export interface Guard {
  type: "button";
  disabled: boolean;
  "aria-disabled": boolean;
}

interface Step {
  guard: Guard;
  onSubmit: () => void;
  onCancel: () => void;
}

interface Field extends Step {
  value: string;
  onInput: (value: string) => void;
}

/** Handlers that cancel a step and leave its request selected. */
function cancelling(onCancel: () => void) {
  const cancel = (event: Event) => {
    event.stopPropagation();
    (event.currentTarget as Element).closest<HTMLElement>("[data-item]")?.focus();
    onCancel();
  };
  const onEscape = (event: KeyboardEvent) => {
    if (event.key === "Escape") cancel(event);
  };
  return { cancel, onEscape };
}

export function ReasonForm({ guard, value, onInput, onSubmit, onCancel }: Field) {
  const { cancel, onEscape } = cancelling(onCancel);
  return (
    <div class="form" onKeyDown={onEscape}>
      <label>
        What the agent is told
        <input
          type="text"
          ref={focusOnMount}
          autocomplete="off"
          value={value}
          onInput={(event) => onInput(event.currentTarget.value)}
          onKeyDown={submitOnEnter}
        />
      </label>
      <div class="actions">
        <button {...guard} class="primary" data-submit onClick={onSubmit}>
          Deny and tell it
        </button>
        <button type="button" onClick={cancel}>
          Cancel
        </button>
      </div>
    </div>
  );
}

export function CommandForm({ guard, value, onInput, onSubmit, onCancel }: Field) {
  const { cancel, onEscape } = cancelling(onCancel);
  return (
    <div class="form" onKeyDown={onEscape}>
      <label>
        Command to run instead
        <textarea
          ref={focusOnMount}
          rows={Math.min(10, value.split("\n").length + 1)}
          spellcheck={false}
          autocapitalize="off"
          autocorrect="off"
          value={value}
          onInput={(event) => onInput(event.currentTarget.value)}
          onKeyDown={submitOnEnter}
        />
      </label>
      {hasHidden(value) && (
        <p class="caution">
          It holds invisible characters: <Exact text={value} />
        </p>
      )}
      <div class="actions">
        <button {...guard} class="primary" disabled={guard.disabled || !value.trim()} data-submit onClick={onSubmit}>
          Run edited command
        </button>
        <button type="button" onClick={cancel}>
          Cancel
        </button>
      </div>
    </div>
  );
}

/** It waits a moment, so that a word such as "way", typed into the wrong window, allows nothing. */
export function Confirm({ guard, question, onSubmit, onCancel }: Step & { question: string }) {
  const { cancel, onEscape } = cancelling(onCancel);
  const armed = useArmed(true);
  return (
    <div class="confirm" role="group" aria-label="Confirm" onKeyDown={onEscape}>
      <p role="alert">
        <Words text={question} />
      </p>
      <div class="actions">
        <button type="button" ref={focusOnMount} onClick={cancel}>
          Cancel
        </button>
        <button {...guard} class="destructive" disabled={!armed} aria-keyshortcuts="y" onClick={onSubmit}>
          Allow anyway
        </button>
      </div>
    </div>
  );
}
