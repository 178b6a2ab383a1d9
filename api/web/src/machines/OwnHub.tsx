import { useEffect, useState } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import type { RelayStatus, Scope } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Facts } from "../shell/Facts";
import { Failure } from "../shell/Failure";
import { Field } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { Panel } from "../shell/Panel";
import { Select } from "../shell/Select";
import { may } from "../state/access";
import { visible } from "../state/clock";
import { scopes } from "../system/scopes";

const loadRelay = () => call("getRelay");
const allowances: Scope[] = ["view", "answer", "act"];
/** The stream does not carry a worker's own link. */
const lookEvery = 3000;

/** How this deckd stands with the hub that it relays to. */
export function OwnHub() {
  const { data: status, failure, reload } = useQuery(loadRelay);
  const [asking, setAsking] = useState<"set" | "clear">();
  const following = status?.set && visible.value;
  useEffect(() => {
    if (!following) return;
    const timer = setInterval(reload, lookEvery);
    return () => clearInterval(timer);
  }, [following, reload]);
  const onClose = () => {
    setAsking(undefined);
    reload();
  };
  return (
    <Panel title="This machine’s hub">
      <Failure text={failure} />
      {status?.set === false && <p class="quiet">{status.error || "It relays to no hub."}</p>}
      {status?.set && (
        <Facts
          rows={{
            Hub: status.url,
            Link: status.connected
              ? `Connected as ${status.machine ?? ""}`
              : `Not connected, and trying again: ${status.error ?? "no answer yet"}`,
            Allows: status.allow,
            Shares: status.projects?.join(", ") || "All projects",
          }}
        />
      )}
      {status && may("setRelay") && (
        <div class="actions">
          <button type="button" aria-haspopup="dialog" onClick={() => setAsking("set")}>
            {status.set ? "Change" : "Relay to a hub"}
          </button>
          {status.set && (
            <button type="button" aria-haspopup="dialog" onClick={() => setAsking("clear")}>
              Stop relaying
            </button>
          )}
        </div>
      )}
      {status && asking === "set" && <SetDialog before={status} onClose={onClose} />}
      {asking === "clear" && <ClearDialog onClose={onClose} />}
    </Panel>
  );
}

function SetDialog({ before, onClose }: { before: RelayStatus; onClose: () => void }) {
  const [form, setForm] = useState({ url: before.url, token: "", pin: before.pin ?? "" });
  const [allow, setAllow] = useState(before.allow ?? "answer");
  const [shared, setShared] = useState(before.projects?.join("\n") ?? "");
  const command = useCommand();
  const bind = (name: keyof typeof form) => ({
    value: form[name],
    onChange: (value: string) => setForm({ ...form, [name]: value.trim() }),
  });
  const projects = shared.split("\n").flatMap((line) => line.trim() || []);
  const onSubmit = () =>
    command.run((key) => call("setRelay", { body: { ...form, allow, projects }, key, signal: noDeadline }).then(onClose));
  return (
    <Modal title="Relay to a hub" command={command} submit={{ label: "Relay", onSubmit }} onClose={onClose}>
      <Field label="URL" code required placeholder="https://hub.example.com" {...bind("url")} />
      <Field label="Token" code required hint="One of scope relay, made on the hub." {...bind("token")} />
      <Select label="The hub may" value={allow} options={allowances.map((one) => [one, one])} onChange={setAllow} />
      <p class={allow === "act" ? "caution" : "quiet"} role="status">
        {allow}: {scopes[allow]}.
      </p>
      <Field label="Shared projects" code rows={2} hint="A path on each line; all if empty." value={shared} onChange={setShared} />
      <Field label="Pin (optional)" code hint="The SHA-256 fingerprint of its certificate or CA." {...bind("pin")} />
    </Modal>
  );
}

function ClearDialog({ onClose }: { onClose: () => void }) {
  const command = useCommand();
  const onSubmit = () => command.run((key) => call("clearRelay", { key }).then(onClose));
  return (
    <Modal title="Stop relaying?" command={command} submit={{ label: "Stop", destructive: true, onSubmit }} onClose={onClose}>
      <p>This deckd forgets its token. Its sessions leave the hub’s board, and what it has sent stays there.</p>
    </Modal>
  );
}
