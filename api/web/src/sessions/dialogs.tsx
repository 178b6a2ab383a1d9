import { useCallback, useState } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import type { Session } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Modal } from "../shell/Modal";
import { boardLink } from "../state/route";
import { Words } from "../text/Text";
import { nameOf } from "./describe";

interface DialogProps {
  session: Session;
  onClose: () => void;
}

export function RenameDialog({ session: { id, title: before }, onClose }: DialogProps) {
  const command = useCommand();
  const [title, setTitle] = useState(before);
  const onSubmit = () =>
    command.run((key) => call("renameSession", { params: { id }, body: { title }, key }).then(onClose));
  return (
    <Modal title="Rename" onClose={onClose} command={command} submit={{ label: "Save", onSubmit }}>
      <label class="field">
        <span>Title</span>
        <input
          type="text"
          autocomplete="off"
          value={title}
          onFocus={(event) => event.currentTarget.select()}
          onInput={(event) => setTitle(event.currentTarget.value)}
        />
      </label>
      <p class="quiet">An empty title brings the agent's own back.</p>
    </Modal>
  );
}

export function KillDialog({ session, onClose }: DialogProps) {
  const command = useCommand();
  const onSubmit = () =>
    command.run((key) => call("killSession", { params: { id: session.id }, key, signal: noDeadline }).then(onClose));
  const submit = { label: "Kill", onSubmit, destructive: true };
  return (
    <Modal title={`Kill ${nameOf(session)}?`} onClose={onClose} command={command} submit={submit}>
      <p>This ends the agent and all its processes, whatever they are doing. Its conversation can be resumed.</p>
    </Modal>
  );
}

export function RemoveDialog({ session, onClose }: DialogProps) {
  const command = useCommand();
  const onSubmit = () =>
    command.run(async (key) => {
      await call("removeSession", { params: { id: session.id }, key, signal: noDeadline });
      location.replace(boardLink);
    });
  const submit = { label: "Remove", onSubmit, destructive: true };
  return (
    <Modal title={`Remove ${nameOf(session)}?`} onClose={onClose} command={command} submit={submit}>
      <p>
        {session.can.includes("kill") && "This ends the agent and all its processes. "}
        deckd forgets the session and its timeline. Its usage, history and worktree stay.
      </p>
    </Modal>
  );
}

/** Buttons rather than a list box, whose arrow keys would pass through every mode. */
export function ModeDialog({ session: { id, mode: reported }, onClose }: DialogProps) {
  const command = useCommand();
  const load = useCallback(() => call("listModes", { params: { id } }), [id]);
  const { data, failure } = useQuery(load, reported);
  const set = (mode: string) =>
    command.run((key) => call("setMode", { params: { id }, body: { mode }, key, signal: noDeadline }).then(onClose));
  return (
    <Modal title="Permission mode" onClose={onClose} command={{ ...command, failure: failure ?? command.failure }}>
      {data?.modes.map(({ name, label }) => (
        <button
          key={name}
          type="button"
          class="choice"
          aria-pressed={name === data.current}
          aria-disabled={command.running}
          onClick={() => set(name)}
        >
          <Words text={name} />{" "}
          <span class="quiet">
            <Words text={label} />
          </span>
        </button>
      ))}
    </Modal>
  );
}
