import { useCallback, useState } from "preact/hooks";
import { BrowserRefusal, call } from "../api/client";
import type { Device, BoardUpdate as Update, UpdateState } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Field } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { Words } from "../text/Text";
import { useWhileOpen } from "./BoardWifi";

const partBytes = 512 << 10;
const maxBytes = 8 << 20;

const wording: Record<UpdateState, string> = {
  uploading: "is being uploaded",
  offered: "waits for the board to call on Wi-Fi",
  downloading: "is being downloaded by the board",
  verifying: "is being checked by the board",
  restarting: "is starting",
  done: "runs on the board",
  failed: "failed",
  refused: "was refused",
  rolled_back: "was rolled back",
};
const underWay: UpdateState[] = ["offered", "downloading", "verifying", "restarting"];

async function upload(id: string, file: File, version: string, board: string, signal: AbortSignal) {
  if (file.size > maxBytes) throw new BrowserRefusal("An image has at most 8 MiB. Choose the app alone.");
  const image = await file.arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", image));
  const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const announcement = { version, board, size: image.byteLength, sha256 };
  let update = await call("startBoardUpdate", { params: { id }, body: announcement });
  while (update.state === "uploading") {
    const offset = update.received;
    const body = new Blob([image.slice(offset, offset + partBytes)]);
    update = await call("sendBoardUpdate", { params: { id, update: update.id, offset }, body, signal });
  }
}

function Progress({ update }: { update: Update }) {
  const share = update.state === "uploading" ? update.received / update.size : update.percent / 100;
  const reason = update.error ? `: ${update.error}` : "";
  return (
    <div class="field" role="status">
      <Words text={`Version ${update.version} ${wording[update.state]}${reason}.`} />
      {!update.error && <progress aria-label="Progress" value={share} />}
    </div>
  );
}

export function BoardUpdate({ device, onClose }: { device: Device; onClose: () => void }) {
  const { id } = device;
  const [file, setFile] = useState<File>();
  const [version, setVersion] = useState("");
  const [board, setBoard] = useState("");
  const command = useCommand();
  const signal = useWhileOpen();
  const load = useCallback(() => call("getBoardUpdate", { params: { id } }), [id]);
  const { data: update, reload } = useQuery(load, device.link?.note); // The note changes with each step.
  const busy = update && underWay.includes(update.state);
  const start = () => file && command.run(() => upload(id, file, version.trim(), board.trim(), signal).then(reload));
  const cancel = () => command.run(() => call("cancelBoardUpdate", { params: { id } }).then(reload));
  const submit = busy
    ? { label: "Cancel the update", onSubmit: cancel, destructive: true }
    : { label: "Update", onSubmit: start };
  return (
    <Modal title={`Update ${device.name}`} dismiss="Close" command={command} submit={submit} onClose={onClose}>
      {update && <Progress update={update} />}
      {!busy && (
        <>
          <label class="field">
            <span>The firmware’s image, of at most 8 MiB</span>
            <input type="file" required onChange={(event) => setFile(event.currentTarget.files?.[0])} />
          </label>
          <Field label="The version that it will report" required code value={version} onChange={setVersion} />
          <Field
            label="The kind of board that it is for"
            placeholder="The kind that this one reports"
            code
            value={board}
            onChange={setBoard}
          />
        </>
      )}
    </Modal>
  );
}
