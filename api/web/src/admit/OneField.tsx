import type { InputHTMLAttributes } from "preact";
import { useState } from "preact/hooks";
import { useCommand } from "../api/useCommand";

interface Props {
  label: string;
  submit: string;
  input: InputHTMLAttributes;
  onSubmit: (text: string) => Promise<unknown>;
}

/** A form for one code or secret, which says why it was refused. */
export function OneField({ label, submit, input, onSubmit }: Props) {
  const [text, setText] = useState("");
  const command = useCommand();
  const send = (event: Event) => {
    event.preventDefault();
    command.run(() => onSubmit(text).then(() => setText("")));
  };
  return (
    <form class="one-field" onSubmit={send}>
      <label class="field">
        <span>{label}</span>
        <input
          type="text"
          required
          spellcheck={false}
          {...input}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </label>
      <button type="submit" aria-disabled={command.running}>
        {submit}
      </button>
      {command.failure && (
        <p class="failure" role="alert">
          {command.failure}
        </p>
      )}
    </form>
  );
}
