import { useEffect, useMemo, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Device, BoardWifi as Network } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Field } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { say, warn } from "../state/messages";

/** A signal that aborts when the dialog closes, for a call that waits on a board. */
export function useWhileOpen(): AbortSignal {
  const open = useMemo(() => new AbortController(), []);
  useEffect(() => () => open.abort(), [open]);
  return open.signal;
}

export function BoardWifi({ device, onClose }: { device: Device; onClose: () => void }) {
  const [ssid, setSsid] = useState("");
  const [password, setPassword] = useState("");
  const command = useCommand();
  const signal = useWhileOpen();
  const send = (body: Network) =>
    command.run(async () => {
      const { certified } = await call("setBoardWifi", { params: { id: device.id }, body, signal });
      if (body.forget) say(`${device.name} has dropped its network.`);
      else if (certified) say(`${device.name} has joined ${ssid}. You can unplug it.`);
      else warn(`${device.name} has joined ${ssid}, but cannot call deckd until it is admitted and deckd is on the LAN.`);
      onClose();
    });
  const submit = { label: command.running ? "Waiting for the board…" : "Join", onSubmit: () => send({ ssid, password }) };
  return (
    <Modal title={`Wi-Fi for ${device.name}`} command={command} submit={submit} onClose={onClose}>
      <Field label="Network" required code value={ssid} onChange={setSsid} />
      <label class="field">
        <span>Password, if it has one</span>
        <input
          type="password"
          autocomplete="off"
          value={password}
          onInput={(event) => setPassword(event.currentTarget.value)}
        />
      </label>
      <div class="actions">
        <span class="grow quiet">Both go down the cable, and only the board keeps them.</span>
        <button type="button" onClick={() => send({ forget: true })}>
          Forget its network
        </button>
      </div>
    </Modal>
  );
}

export function AdoptBoard({ onClose }: { onClose: () => void }) {
  const [address, setAddress] = useState("");
  const [name, setName] = useState("");
  const command = useCommand();
  const signal = useWhileOpen();
  const adopt = () =>
    command.run(async () => {
      const device = await call("adoptBoard", { body: { address: address.trim(), name: name.trim() }, signal });
      say(`Adopted ${device.name}. It only views until you admit it.`);
      onClose();
    });
  const submit = { label: command.running ? "Waiting for the board…" : "Adopt", onSubmit: adopt };
  return (
    <Modal title="Adopt a board on Wi-Fi" command={command} submit={submit} onClose={onClose}>
      <p class="quiet">For two minutes, the first board to call from this address is let in to view your sessions.</p>
      <Field label="Its IP address" placeholder="192.168.1.54" required code value={address} onChange={setAddress} />
      <Field label="Name, if you like" value={name} onChange={setName} />
    </Modal>
  );
}
