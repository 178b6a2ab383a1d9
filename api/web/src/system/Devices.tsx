import { useState } from "preact/hooks";
import { RevokeDialog, RotateDialog, ScopeDialog } from "../admit/deviceDialogs";
import { Secret } from "../admit/Secret";
import { call, newKey } from "../api/client";
import type { Credential, Device, Scope } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { me } from "../state/access";
import { attempt } from "../state/messages";
import { devicesLink } from "../state/route";
import { formatDay, formatMoment } from "../text/format";
import { scopes } from "./scopes";

const loadDevices = () => call("listDevices");

export function Devices({ version, onChange }: { version: unknown; onChange: () => void }) {
  const { data = [], failure } = useQuery(loadDevices, version);
  const [asked, setAsked] = useState<{ Dialog: typeof RevokeDialog; device: Device }>();
  const [secret, setSecret] = useState<Credential>();
  const changed = (credential?: Credential) => {
    setAsked(undefined);
    if (credential) setSecret(credential);
    onChange();
  };
  return (
    <section class="card" aria-labelledby="devices-title">
      <h2 id="devices-title">Devices</h2>
      {failure && <p class="failure">{failure}</p>}
      <ul class="rows">
        {data.map((device) => (
          <DeviceRow key={device.id} device={device} ask={(Dialog) => setAsked({ Dialog, device })} />
        ))}
      </ul>
      <NewToken onCreated={changed} />
      {secret && <Secret credential={secret} />}
      {asked && <asked.Dialog device={asked.device} devices={data} onDone={changed} onClose={() => setAsked(undefined)} />}
    </section>
  );
}

function whereabouts({ connected, last_seen, address }: Device): string {
  if (!last_seen) return "Never seen";
  return `${connected ? "Connected" : `Last seen ${formatMoment(last_seen)}`}${address ? ` from ${address}` : ""}`;
}

function DeviceRow({ device, ask }: { device: Device; ask: (dialog: typeof RevokeDialog) => void }) {
  const { id, name, kind, scope, created_at, admitted_by, hardware } = device;
  return (
    <li>
      <span class="grow">
        {name} {id === me.value?.device && <span class="tag">this browser</span>}{" "}
        <span class="quiet">{[kind, scope].join(" · ")}</span>
        <span class="quiet device-facts">
          {whereabouts(device)} · {hardware ? "added" : "admitted"} by {admitted_by} on {formatDay(created_at)}
        </span>
      </span>
      <span class="actions">
        {kind === "token" && (
          <button type="button" aria-label={`Rotate ${name}`} onClick={() => ask(RotateDialog)}>
            Rotate
          </button>
        )}
        {hardware ? (
          <a class="button" href={devicesLink} aria-label={`Manage ${name}`}>
            Manage
          </a>
        ) : (
          <button type="button" aria-label={`Scope of ${name}`} onClick={() => ask(ScopeDialog)}>
            Scope
          </button>
        )}
        <button type="button" aria-label={`Revoke ${name}`} onClick={() => ask(RevokeDialog)}>
          Revoke
        </button>
      </span>
    </li>
  );
}

function NewToken({ onCreated }: { onCreated: (credential: Credential) => void }) {
  const [name, setName] = useState("");
  const [scope, setScope] = useState<Scope>("view");
  const create = async () => {
    onCreated(await call("createToken", { body: { name: name.trim(), scope }, key: newKey() }));
    setName("");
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
    </form>
  );
}
