import { useState } from "preact/hooks";
import { call, newKey } from "../api/client";
import type { Scope } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Modal } from "../shell/Modal";
import { attempt } from "../state/messages";
import { formatDay } from "../text/format";
import { ScopeChoice } from "./ScopeChoice";

const loadPassword = () => call("getPassword");

export function Password({ version, onChange }: { version: unknown; onChange: () => void }) {
  const { data } = useQuery(loadPassword, version);
  const [setting, setSetting] = useState(false);
  const changed = () => {
    setSetting(false);
    onChange();
  };
  if (!data) return null;
  return (
    <div class="actions">
      <span class="grow quiet">
        {data.set_at
          ? `The password admits a browser with scope ${data.scope}. ${data.set_by} set it on ${formatDay(data.set_at)}.`
          : "There is no password."}
      </span>
      <button type="button" onClick={() => setSetting(true)}>
        {data.set ? "Change the password" : "Set a password"}
      </button>
      {data.set && (
        <button type="button" onClick={() => attempt(call("removePassword", { key: newKey() }).then(changed))}>
          Remove the password
        </button>
      )}
      {setting && <SetPassword grants={data.scope ?? "act"} onSet={changed} onClose={() => setSetting(false)} />}
    </div>
  );
}

function SetPassword({ grants, onSet, onClose }: { grants: Scope; onSet: () => void; onClose: () => void }) {
  const [password, setPassword] = useState("");
  const [scope, setScope] = useState(grants);
  const command = useCommand();
  const save = () => command.run((key) => call("setPassword", { body: { password, scope }, key }).then(onSet));
  return (
    <Modal title="Password" command={command} submit={{ label: "Save", onSubmit: save }} onClose={onClose}>
      <label class="field">
        <span>New password, of 10 characters or more</span>
        <input
          type="password"
          required
          autocomplete="new-password"
          value={password}
          onInput={(event) => setPassword(event.currentTarget.value)}
        />
      </label>
      <ScopeChoice value={scope} onChange={setScope} />
    </Modal>
  );
}
