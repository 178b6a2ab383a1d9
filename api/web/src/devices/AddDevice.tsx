import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { AddedDevice, FoundDevice } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Failure } from "../shell/Failure";
import { Field } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { Select } from "../shell/Select";
import { Words } from "../text/Text";
import { type HardwareKind, kinds } from "./kinds";
import { AddressField, changesOf, formOf, SettingFields } from "./SettingFields";

const scanPatience = 25_000;

const kindOptions = Object.entries(kinds).map(([kind, { name }]) => [kind as HardwareKind, name] as const);

export function AddDevice({ onAdded, onClose }: { onAdded: (added: AddedDevice) => void; onClose: () => void }) {
  const [kind, setKind] = useState<HardwareKind>("serial");
  const [name, setName] = useState("");
  const [form, setForm] = useState(formOf());
  const command = useCommand();
  const body = { kind, name: name.trim(), ...changesOf(form) };
  const onSubmit = () => command.run((key) => call("addHardware", { body, key }).then(onAdded));
  const choose = (chosen: HardwareKind) => {
    setKind(chosen);
    setForm(formOf());
  };
  const fields = { kind: kinds[kind], form, onChange: setForm };
  return (
    <Modal title="Add a device" command={command} submit={{ label: "Add", onSubmit }} onClose={onClose}>
      <Select label="Kind" value={kind} options={kindOptions} onChange={choose} />
      {kinds[kind].next && <p class="quiet">{kinds[kind].next}</p>}
      <AddressField {...fields} />
      {kinds[kind].scan && (
        <Scan key={kind} kind={kind} picked={form.address} onPick={(address) => setForm({ ...form, address })} />
      )}
      <Field label="Name, if you like" value={name} onChange={setName} />
      <SettingFields {...fields} />
    </Modal>
  );
}

function Scan({ kind, picked, onPick }: { kind: HardwareKind; picked: string; onPick: (address: string) => void }) {
  const [found, setFound] = useState<FoundDevice[]>();
  const { run, running, failure } = useCommand();
  const scan = async () => {
    setFound(undefined);
    setFound(await call("scanHardware", { body: { kind }, signal: AbortSignal.timeout(scanPatience) }));
  };
  return (
    <div class="scanned" role="group" aria-label="Scan">
      <div class="actions">
        <button type="button" aria-disabled={running} onClick={() => run(scan)}>
          {running ? "Scanning…" : "Scan"}
        </button>
        <span class="grow quiet" role="status">
          {found ? `Found ${found.length || "nothing"}.` : kinds[kind].scan}
        </span>
      </div>
      <Failure text={failure} />
      {found?.map(({ address, label, added }) => (
        <button
          key={address}
          type="button"
          class="choice"
          disabled={Boolean(added)}
          aria-pressed={address === picked}
          onClick={() => onPick(address)}
        >
          <Words text={[address, label, added && `added as ${added}`].filter(Boolean).join(" · ")} />
        </button>
      ))}
    </div>
  );
}
