import { useState } from "preact/hooks";
import { RevokeDialog } from "../admit/deviceDialogs";
import { call } from "../api/client";
import type { Scope } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Facts } from "../shell/Facts";
import { Modal } from "../shell/Modal";
import { Select } from "../shell/Select";
import { scopes } from "../system/scopes";
import { type Driven, isCableless, type Kind, kinds } from "./kinds";
import { AddressField, changesOf, formOf, SettingFields } from "./SettingFields";

export interface Props {
  device: Driven;
  onClose: () => void;
}

const scopeOptions = (["view", "answer", "act"] as const).map((scope) => [scope, scope] as const);

export function AdmitDialog({ device: { id, name, kind, scope: held, hardware, link }, onClose }: Props) {
  const [scope, setScope] = useState<Scope>(held === "view" ? "answer" : held);
  const [shown] = useState({ Board: hardware.identity, Model: link.model });
  const replaced = kind === "serial" && hardware.identity !== shown.Board;
  const command = useCommand();
  const body = { scope, identity: shown.Board ?? "" };
  const onSubmit = () => command.run((key) => call("admitHardware", { params: { id }, body, key }).then(onClose));
  const submit = { label: "Admit", onSubmit, disabled: replaced };
  return (
    <Modal title={`What ${name} may do`} command={command} submit={submit} onClose={onClose}>
      {kind === "serial" && (
        <>
          <Facts rows={shown} />
          <p>This holds for this board alone. Any other on its port only views.</p>
        </>
      )}
      {replaced && (
        <p class="caution" role="alert">
          A new board has greeted deckd there since you opened this. Cancel, and check that it is yours.
        </p>
      )}
      <Select label="Scope" value={scope} options={scopeOptions} onChange={setScope} />
      <p class={scope === "act" ? "caution" : "quiet"} role="status">
        {scope === "act" ? "act: also send messages, which equals a shell" : `${scope}: ${scopes[scope]}`}.
      </p>
    </Modal>
  );
}

const cableless: Kind = { name: kinds.serial.name, settings: ["orientation"] };

export function SettingsDialog({ device, onClose }: Props) {
  const { id, name, kind, hardware } = device;
  const [before] = useState(formOf(hardware));
  const [form, setForm] = useState(before);
  const command = useCommand();
  const onSubmit = () =>
    command.run((key) => call("setHardware", { params: { id }, body: changesOf(form, before), key }).then(onClose));
  const fields = { kind: isCableless(device) ? cableless : kinds[kind], form, onChange: setForm };
  return (
    <Modal title={`Settings of ${name}`} command={command} submit={{ label: "Save", onSubmit }} onClose={onClose}>
      <AddressField {...fields} />
      <SettingFields {...fields} stored={hardware} />
    </Modal>
  );
}

const spans = [
  ["120", "2 minutes"],
  ["600", "10 minutes"],
  ["3600", "An hour"],
] as const;

export function ReleaseDialog({ device: { id, name }, onClose }: Props) {
  const [seconds, setSeconds] = useState<string>(spans[0][0]);
  const command = useCommand();
  const body = { seconds: Number(seconds) };
  const onSubmit = () => command.run((key) => call("releaseHardware", { params: { id }, body, key }).then(onClose));
  return (
    <Modal title={`Release ${name}?`} command={command} submit={{ label: "Release", onSubmit }} onClose={onClose}>
      <p>deckd closes its port, so that a flasher can have it, and takes it back by itself.</p>
      <Select label="For" value={seconds} options={spans} onChange={setSeconds} />
    </Modal>
  );
}

export function Revocation({ device, onClose }: Props) {
  return <RevokeDialog device={device} devices={[]} onDone={onClose} onClose={onClose} />;
}
