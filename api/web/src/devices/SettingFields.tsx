import type { HardwareChange, Orientation } from "../api/schema.gen";
import { Field } from "../shell/Field";
import { Select } from "../shell/Select";
import type { Kind } from "./kinds";

export interface Form {
  address: string;
  baud: string;
  brightness: string;
  orientation: Orientation;
}

export function formOf({ address = "", baud, brightness, orientation = "auto" }: HardwareChange = {}): Form {
  return { address, baud: String(baud ?? ""), brightness: String(brightness ?? ""), orientation };
}

/** Only what differs from `before`, since a browser may not give every address that a device can have. */
export function changesOf(form: Form, before = formOf()): HardwareChange {
  const changed = <K extends keyof Form>(name: K) => (form[name] === before[name] ? undefined : form[name]);
  return {
    address: changed("address")?.trim(),
    baud: Number(changed("baud")) || undefined,
    brightness: Number(changed("brightness")) || undefined,
    orientation: changed("orientation"),
  };
}

interface Props {
  kind: Kind;
  form: Form;
  onChange: (form: Form) => void;
}

export function AddressField({ kind: { address }, form, onChange }: Props) {
  if (!address) return null;
  return (
    <Field
      label={address.label}
      placeholder={address.example}
      required
      code
      value={form.address}
      onChange={(address) => onChange({ ...form, address })}
    />
  );
}

const orientations = [
  ["auto", "As the board has it"],
  ["portrait", "Portrait"],
  ["landscape", "Landscape"],
] as const;

const numbers = [
  { name: "baud", label: "Baud", max: undefined },
  { name: "brightness", label: "Brightness, 1 to 100", max: 100 },
] as const;

/** deckd cannot take a number back, so one that is `stored` cannot be emptied. */
export function SettingFields({ kind: { settings }, form, onChange, stored }: Props & { stored?: HardwareChange }) {
  return (
    <>
      {numbers
        .filter(({ name }) => settings.includes(name))
        .map(({ name, label, max }) => (
          <label key={name} class="field">
            <span>{label}</span>
            <input
              type="number"
              min={1}
              max={max}
              placeholder="The default"
              required={Boolean(stored?.[name])}
              value={form[name]}
              onInput={(event) => onChange({ ...form, [name]: event.currentTarget.value })}
            />
          </label>
        ))}
      {settings.includes("orientation") && (
        <Select
          label="Orientation"
          value={form.orientation}
          options={orientations}
          onChange={(orientation) => onChange({ ...form, orientation })}
        />
      )}
    </>
  );
}
