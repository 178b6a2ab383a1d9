import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Credential, Device } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Modal } from "../shell/Modal";
import { ScopeChoice } from "./ScopeChoice";

interface Props {
  device: Device;
  devices: Device[];
  onDone: (rotated?: Credential) => void;
  onClose: () => void;
}

const loadPassword = () => call("getPassword");

function admittedBy({ id }: Device, devices: Device[]): string[] {
  return devices.filter(({ sponsor }) => sponsor === id).flatMap((child) => [child.name, ...admittedBy(child, devices)]);
}

/** The choice of whether the ways in that a device opened end with its secret. */
function useCascade(device: Device, devices: Device[]) {
  const [cascade, setCascade] = useState(true);
  const { data: password } = useQuery(loadPassword, device.id);
  const opened = admittedBy(device, devices);
  if (password?.set_by && [device.name, ...opened].includes(password.set_by)) opened.push("the password");
  const choice = opened.length > 0 && (
    <label class="with-box">
      <input type="checkbox" checked={cascade} onChange={(event) => setCascade(event.currentTarget.checked)} />
      Also revoke what it let in: {opened.join(", ")}
    </label>
  );
  return { params: { id: device.id, keep_admitted: !cascade }, choice };
}

export function RevokeDialog({ device, devices, onDone, onClose }: Props) {
  const { params, choice } = useCascade(device, devices);
  const command = useCommand();
  const onSubmit = () => command.run((key) => call("revokeDevice", { params, key }).then(() => onDone()));
  return (
    <Modal
      title={`Revoke ${device.name}?`}
      command={command}
      submit={{ label: "Revoke for good", destructive: true, onSubmit }}
      onClose={onClose}
    >
      <p>{device.hardware ? "deckd closes its link, and forgets it and its settings." : "It is signed out at once."}</p>
      {choice}
    </Modal>
  );
}

export function ScopeDialog({ device, devices, onDone, onClose }: Props) {
  const [scope, setScope] = useState(device.scope);
  const admitted = admittedBy(device, devices);
  const command = useCommand();
  const onSubmit = () =>
    command.run((key) => call("setDeviceScope", { params: { id: device.id }, body: { scope }, key }).then(() => onDone()));
  return (
    <Modal title={`What ${device.name} may do`} command={command} submit={{ label: "Save", onSubmit }} onClose={onClose}>
      <ScopeChoice value={scope} onChange={setScope} all={device.kind !== "browser"} />
      {admitted.length > 0 && <p>What it let in is narrowed with it: {admitted.join(", ")}.</p>}
    </Modal>
  );
}

export function RotateDialog({ device, devices, onDone, onClose }: Props) {
  const { params, choice } = useCascade(device, devices);
  const command = useCommand();
  const onSubmit = () => command.run((key) => call("rotateToken", { params, key }).then(onDone));
  return (
    <Modal title={`Rotate ${device.name}?`} command={command} submit={{ label: "Rotate", onSubmit }} onClose={onClose}>
      <p>It gets a new token, and the old one stops working at once.</p>
      {choice}
    </Modal>
  );
}
