import { useEffect, useState } from "preact/hooks";
import { call, Refusal } from "../api/client";
import type { Pairing, PairingState, Scope } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Toggle } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { formatTime } from "../text/format";
import { QrCode } from "./QrCode";
import { ScopeChoice } from "./ScopeChoice";
import { longPoll, pause } from "./waiting";

const endings: Record<Exclude<PairingState, "open">, string> = {
  done: "Finish on the device: it offers a test notification and, on an iPhone, the Home Screen step.",
  expired: "The code has expired.",
  guessed: "The pairing was closed after five wrong codes.",
  closed: "The pairing was closed.",
};

export function PairDialog({ onClose }: { onClose: () => void }) {
  const [scope, setScope] = useState<Scope>("act");
  const [opened, setOpened] = useState<Pairing>();
  const pairing = useProgress(opened);
  const command = useCommand();
  const open = () => command.run(async (key) => setOpened(await call("openPairing", { body: { scope }, key })));
  const again = { label: pairing ? "Show a new code" : "Show the code", onSubmit: open };
  const submit = { open: undefined, done: { label: "Done", onSubmit: onClose }, expired: again, guessed: again, closed: again };
  return (
    <Modal title="Pair a device" command={command} submit={submit[pairing?.state ?? "closed"]} onClose={onClose}>
      {!pairing && <ScopeChoice value={scope} onChange={setScope} />}
      {pairing?.state === "open" && <Invitation pairing={pairing} />}
      <div role="log" class="attempts">
        {pairing?.attempts.map(({ address, device }, index) => (
          <p key={index} class={device ? "paired" : "refused"}>
            {device ? `Paired ${device}` : "Wrong code"} from {address}
          </p>
        ))}
        {pairing && pairing.state !== "open" && <p>{endings[pairing.state]}</p>}
      </div>
    </Modal>
  );
}

function Invitation({ pairing: { link, url, code, exposed, ca, expires_at, scope } }: { pairing: Pairing }) {
  const [panel, setPanel] = useState(false);
  return (
    <div class="invitation">
      <QrCode text={panel ? `${link}&to=panel` : link} />
      <p>
        Scan this, or open <code>{panel ? `${url}/#/panel` : url}</code> and type
      </p>
      <p class="shown-code">{code}</p>
      <p class="quiet">
        It admits one device with scope {scope}, until {formatTime(expires_at)}.
      </p>
      <Toggle label="Open it as a panel" on={panel} onChange={setPanel} />
      {ca && (
        <p class="quiet">
          A new device must first trust deckd’s certificate, from <code>{ca.url}</code>. Its SHA-256 is{" "}
          <code>{ca.fingerprint}</code>.
        </p>
      )}
      {!exposed && (
        <p class="caution">
          Only deckd’s own machine can reach that address. For a phone, run <code>deckctl expose lan</code> or{" "}
          <code>deckctl expose tailscale</code> there first.
        </p>
      )}
    </div>
  );
}

/** Follows a pairing, and closes it once nobody would see its attempts. */
function useProgress(opened?: Pairing): Pairing | undefined {
  const [latest, setLatest] = useState<Pairing>();
  useEffect(() => {
    if (!opened) return;
    const stay = new AbortController();
    let pairing = opened;
    const follow = async () => {
      while (pairing.state === "open" && !stay.signal.aborted) {
        const params = { id: pairing.id, known: pairing.attempts.length };
        try {
          pairing = await call("watchPairing", { params, signal: longPoll(stay.signal) });
        } catch (failure) {
          if (failure instanceof Refusal) pairing = { ...pairing, state: "closed" };
          else await pause();
        }
        setLatest(pairing);
      }
    };
    void follow();
    return () => {
      stay.abort();
      // If this fails, the pairing still ends by itself.
      if (pairing.state === "open") call("closePairing", { params: { id: pairing.id } }).catch(() => undefined);
    };
  }, [opened]);
  return latest?.id === opened?.id ? latest : opened;
}
