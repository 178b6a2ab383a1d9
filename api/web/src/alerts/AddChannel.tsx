import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { AddedChannel, AlertKind, NewChannel } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Modal } from "../shell/Modal";
import { Select } from "../shell/Select";

export const kindNames = new Map<AlertKind, string>([
  ["needs_you", "Needs you"],
  ["failed", "Failed"],
  ["budget", "Budget"],
  ["watchdog", "Stuck"],
  ["finished", "Finished"],
]);

const channelKinds = [
  ["ntfy", "An ntfy topic"],
  ["webhook", "A webhook"],
] as const;

export function AddChannel({ onAdded, onClose }: { onAdded: (added: AddedChannel) => void; onClose: () => void }) {
  const [asked, setAsked] = useState<NewChannel>({ kind: "ntfy", url: "" });
  const [wanted, setWanted] = useState([...kindNames.keys()]);
  const command = useCommand();
  const change = (fields: Partial<NewChannel>) => setAsked({ ...asked, ...fields });
  const toggle = (kind: AlertKind) =>
    setWanted([...kindNames.keys()].filter((each) => wanted.includes(each) !== (each === kind)));
  const add = () => {
    const only = wanted.length < kindNames.size ? wanted : undefined;
    command.run(() => call("addChannel", { body: { ...asked, only } }).then(onAdded));
  };
  const field = (name: "url" | "name" | "token", label: string, placeholder?: string) => (
    <label class="field">
      <span>{label}</span>
      <input
        type="text"
        required={name === "url"}
        autocomplete="off"
        autocapitalize="none"
        spellcheck={false}
        placeholder={placeholder}
        value={asked[name]}
        onInput={(event) => change({ [name]: event.currentTarget.value })}
      />
    </label>
  );
  return (
    <Modal
      title="Add a channel"
      command={command}
      submit={{ label: "Add", onSubmit: add, disabled: wanted.length === 0 }}
      onClose={onClose}
    >
      <Select label="Kind" value={asked.kind} options={channelKinds} onChange={(kind) => change({ kind })} />
      {field("url", "URL", asked.kind === "ntfy" ? "https://ntfy.sh/a-long-random-topic" : "https://")}
      {field("name", "Name (optional)")}
      {field("token", "Bearer token (optional)")}
      <fieldset class="alert-kinds">
        <legend>It gets</legend>
        {[...kindNames].map(([kind, name]) => (
          <label key={kind} class="toggle">
            <input type="checkbox" checked={wanted.includes(kind)} onChange={() => toggle(kind)} /> {name}
          </label>
        ))}
      </fieldset>
      <div class="alert-kinds">
        <label class="toggle">
          <input type="checkbox" checked={asked.always} onChange={() => change({ always: !asked.always })} /> Also while
          I am at the keyboard
        </label>
      </div>
    </Modal>
  );
}
