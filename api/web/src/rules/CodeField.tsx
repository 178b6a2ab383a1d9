interface Props {
  label: string;
  placeholder: string;
  value: string;
  onChange: (value: string) => void;
}

/** A line that a phone's keyboard must leave as it is typed. */
export function CodeField({ label, placeholder, value, onChange }: Props) {
  return (
    <label class="field code-field">
      <span>{label}</span>
      <input
        type="text"
        required
        autocapitalize="off"
        autocomplete="off"
        autocorrect="off"
        spellcheck={false}
        placeholder={placeholder}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}
