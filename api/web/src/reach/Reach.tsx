import { useState } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import type { Authority, Exposure, Reach as State } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Facts } from "../shell/Facts";
import { Modal } from "../shell/Modal";
import { may } from "../state/access";
import { sentence } from "../text/format";
import { Words } from "../text/Text";

const load = () => call("getReach");

const choices: Record<Exposure, [name: string, meaning: string]> = {
  off: ["Off", "deckd listens only on this machine."],
  lan: ["LAN", "Devices on the same network reach deckd over TLS."],
  tailscale: ["Tailscale", "Devices in your tailnet reach deckd over TLS."],
};

const issuers: Record<string, string> = { deckd: "From deckd's own CA", own: "Your own", tailscale: "From Tailscale" };

export function Reach({ version, onChange }: { version: number; onChange: () => void }) {
  const { data: state } = useQuery(load, version);
  const [choosing, setChoosing] = useState(false);
  if (!state) return null;
  const { exposure, urls, public_url, panel_url, certificate, ca, loopback, problem, note } = state;
  const rows = {
    ...(public_url && { Proxy: public_url }),
    ...(urls.length > 0 && { Address: urls.map((url) => <div key={url}>{url}</div>) }),
    ...(panel_url && { Panels: panel_url }),
    ...(certificate && { Certificate: issuers[certificate] }),
  };
  return (
    <section class="card reach" aria-labelledby="reach-title">
      <h2 id="reach-title">Network</h2>
      <p>{loopback ? "deckd runs with --loopback, and stays off every network." : choices[exposure][1]}</p>
      {Object.keys(rows).length > 0 && <Facts rows={rows} />}
      {note && <p class="quiet">{note}</p>}
      {problem && (
        <p class="caution">
          <Words text={sentence(problem)} />
        </p>
      )}
      {ca && <Certificate ca={ca} />}
      {!loopback && may("expose") && (
        <button type="button" onClick={() => setChoosing(true)}>
          Change exposure…
        </button>
      )}
      {choosing && <Choose state={state} onChange={onChange} onClose={() => setChoosing(false)} />}
    </section>
  );
}

function Certificate({ ca }: { ca: Authority }) {
  return (
    <>
      <p>
        Each device must trust <a href={new URL(ca.url).pathname}>the certificate of {ca.name}</a>, which is good only
        for {ca.covers.join(", ")}. Compare its SHA-256 fingerprint with the one on the host:
      </p>
      <p class="fingerprint">{ca.fingerprint.replaceAll(":", " ")}</p>
    </>
  );
}

function Choose({ state, onChange, onClose }: { state: State; onChange: () => void; onClose: () => void }) {
  const command = useCommand();
  const [exposure, setExposure] = useState(state.exposure);
  const [announce, setAnnounce] = useState(state.mdns ?? false);
  const mdns = announce && exposure === "lan";
  const direct = [...state.urls, state.panel_url].includes(location.origin);
  const losesName = state.mdns && !mdns && location.hostname.endsWith(".local");
  const cutsOff = direct && (exposure !== state.exposure || losesName);
  const onSubmit = () =>
    command.run(async (key) => {
      await call("expose", { body: { exposure, mdns }, key, signal: noDeadline });
      onChange();
      onClose();
    });
  const label = command.running ? "Applying…" : "Apply";
  return (
    <Modal title="Change exposure" command={command} onClose={onClose} submit={{ label, onSubmit, destructive: cutsOff }}>
      <div class="exposures" role="radiogroup" aria-label="Exposure">
        {(Object.keys(choices) as Exposure[]).map((choice) => (
          <label key={choice}>
            <input type="radio" name="exposure" checked={choice === exposure} onChange={() => setExposure(choice)} />
            <span>
              <strong>{choices[choice][0]}</strong> <span class="quiet">{choices[choice][1]}</span>
            </span>
          </label>
        ))}
      </div>
      {exposure === "lan" && (
        <div class="exposures">
          <label>
            <input type="checkbox" checked={announce} onChange={(event) => setAnnounce(event.currentTarget.checked)} />
            <span>Announce a .local name by mDNS, which outlasts a change of address</span>
          </label>
        </div>
      )}
      {cutsOff && <p class="caution">This browser will lose its connection at once, and cannot undo that.</p>}
    </Modal>
  );
}
