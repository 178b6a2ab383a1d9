import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
  hint?: ComponentChildren;
  /** Makes it a text area, which Ctrl+Enter submits. */
  rows?: number;
  type?: "text" | "number";
  step?: number | "any";
  placeholder?: string;
  required?: boolean;
  disabled?: boolean;
  /** A phone's keyboard must leave it as it is typed. */
  code?: boolean;
}

const verbatim = { class: "verbatim", autocapitalize: "off", autocorrect: "off", spellcheck: false } as const;

export function Field({ label, onChange, hint, rows, type = "text", step = "any", code, ...rest }: Props) {
  const hintId = useId();
  const control = {
    ...rest,
    ...(code && verbatim),
    autocomplete: "off",
    "aria-describedby": hint ? hintId : undefined,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  return (
    <div>
      <label class="field">
        <span>{label}</span>
        {rows ? (
          <textarea rows={rows} onKeyDown={submitOnCtrlEnter} {...control} />
        ) : type === "number" ? (
          <input type="number" min={0} step={step} inputMode="decimal" {...control} />
        ) : (
          <input type="text" {...control} />
        )}
      </label>
      {hint && (
        <p id={hintId} class="hint">
          {hint}
        </p>
      )}
    </div>
  );
}

function submitOnCtrlEnter({ key, ctrlKey, metaKey, currentTarget }: KeyboardEvent) {
  if (key === "Enter" && (ctrlKey || metaKey)) (currentTarget as HTMLTextAreaElement).form?.requestSubmit();
}

export function Toggle({ label, on, onChange }: { label: string; on: boolean; onChange: (on: boolean) => void }) {
  return (
    <label class="toggle">
      <input type="checkbox" checked={on} onChange={() => onChange(!on)} />
      {label}
    </label>
  );
}
