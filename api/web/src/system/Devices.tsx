import { useState } from "preact/hooks";
import { call, newKey } from "../api/client";
import type { Credential, Device, Scope } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { me } from "../state/access";
import { now } from "../state/clock";
import { attempt, say } from "../state/messages";
import { formatDay } from "../text/format";
import { Words } from "../text/Text";
import { scopes } from "./scopes";

const loadDevices = () => call("listDevices");

export function Devices({ onChange }: { onChange: () => void }) {
  const { data, failure, reload } = useQuery(loadDevices, now.value);
  const changed = () => {
    reload();
    onChange();
  };
  return (
    <section class="card" aria-labelledby="devices-title">
      <h2 id="devices-title">Devices</h2>
      {failure && <p class="failure">{failure}</p>}
      <ul class="rows">
        {data?.map((device) => (
          <DeviceRow key={device.id} device={device} onRevoked={changed} />
        ))}
      </ul>
      <NewToken onCreated={changed} />
    </section>
  );
}

function DeviceRow({ device, onRevoked }: { device: Device; onRevoked: () => void }) {
  const { id, name, kind, scope, created_at } = device;
  const [asking, setAsking] = useState(false);
  return (
    <li>
      <span class="grow">
        <Words text={name} /> {id === me.value?.device && <span class="tag">this browser</span>}{" "}
        <span class="quiet">{[kind, scope, formatDay(created_at)].join(" · ")}</span>
      </span>
      {asking && (
        <button
          type="button"
          class="destructive"
          onClick={() => attempt(call("revokeDevice", { params: { id }, key: newKey() }).then(onRevoked))}
        >
          Revoke for good
        </button>
      )}
      <button type="button" aria-label={asking ? undefined : `Revoke ${name}`} onClick={() => setAsking(!asking)}>
        {asking ? "Cancel" : "Revoke"}
      </button>
    </li>
  );
}

function NewToken({ onCreated }: { onCreated: () => void }) {
  const [name, setName] = useState("");
  const [scope, setScope] = useState<Scope>("view");
  const [created, setCreated] = useState<Credential>();
  const create = async () => {
    setCreated(await call("createToken", { body: { name: name.trim(), scope }, key: newKey() }));
    setName("");
    onCreated();
  };
  const copy = async ({ token }: Credential) => {
    await navigator.clipboard.writeText(token);
    say("Copied.");
  };
  return (
    <form
      class="new-token"
      onSubmit={(event) => {
        event.preventDefault();
        attempt(create());
      }}
    >
      <label class="grow">
        Token name
        <input
          type="text"
          required
          autocomplete="off"
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
      </label>
      <label>
        Scope
        <select
          value={scope}
          aria-describedby="scope-meaning"
          onChange={(event) => setScope(event.currentTarget.value as Scope)}
        >
          {Object.keys(scopes).map((choice) => (
            <option value={choice}>{choice}</option>
          ))}
        </select>
      </label>
      <button type="submit">Create token</button>
      <p id="scope-meaning" class="quiet">
        {scope}: {scopes[scope]}.
      </p>
      {created && (
        <div class="caution" role="status">
          <p>
            The token for <Words text={created.name} /> is shown only this once.{" "}
            <button
              type="button"
              class="link"
              onClick={() => void copy(created).catch(() => say("Select the token and copy it by hand."))}
            >
              Copy
            </button>
          </p>
          <pre class="secret">{created.token}</pre>
        </div>
      )}
    </form>
  );
}
