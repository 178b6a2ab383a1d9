import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Credential, Device } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Modal } from "../shell/Modal";
import { ScopeChoice } from "./ScopeChoice";

interface Props {
  device: Device;
  devices: Device[];
  onDone: (rotated?: Credential) => void;
  onClose: () => void;
}

function admittedBy({ id }: Device, devices: Device[]): string[] {
  return devices.filter(({ sponsor }) => sponsor === id).flatMap((child) => [child.name, ...admittedBy(child, devices)]);
}

export function RevokeDialog({ device, devices, onDone, onClose }: Props) {
  const [cascade, setCascade] = useState(true);
  const admitted = admittedBy(device, devices);
  const command = useCommand();
  const params = { id: device.id, keep_admitted: !cascade };
  const onSubmit = () => command.run((key) => call("revokeDevice", { params, key }).then(() => onDone()));
  return (
    <Modal
      title={`Revoke ${device.name}?`}
      command={command}
      submit={{ label: "Revoke for good", destructive: true, onSubmit }}
      onClose={onClose}
    >
      <p>It is signed out at once.</p>
      {admitted.length > 0 && (
        <label class="with-box">
          <input type="checkbox" checked={cascade} onChange={(event) => setCascade(event.currentTarget.checked)} />
          Also revoke what it let in: {admitted.join(", ")}
        </label>
      )}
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

export function RotateDialog({ device, onDone, onClose }: Props) {
  const command = useCommand();
  const onSubmit = () => command.run((key) => call("rotateToken", { params: { id: device.id }, key }).then(onDone));
  return (
    <Modal title={`Rotate ${device.name}?`} command={command} submit={{ label: "Rotate", onSubmit }} onClose={onClose}>
      <p>It gets a new token, and the old one stops working at once.</p>
    </Modal>
  );
}
