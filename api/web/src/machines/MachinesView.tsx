import { computed } from "@preact/signals";
import { useState } from "preact/hooks";
import { OneField } from "../admit/OneField";
import { CopyButton } from "../admit/Secret";
import { call, newKey } from "../api/client";
import type { Credential, Machine, Reach } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Modal } from "../shell/Modal";
import { Panel } from "../shell/Panel";
import { may } from "../state/access";
import { liveSessions } from "../state/board";
import { hasWorkers, machines, workerOf, workers } from "../state/machines";
import { boardLink, machinesLink } from "../state/route";
import { BackToSystem } from "../system/BackToSystem";
import { formatMoment, plural, shellWords } from "../text/format";
import { Words } from "../text/Text";
import { OwnHub } from "./OwnHub";

const sessionCounts = computed(() => {
  const counts = new Map<string, number>();
  for (const worker of liveSessions.value.map(workerOf)) counts.set(worker, (counts.get(worker) ?? 0) + 1);
  return counts;
});

export function MachinesCard() {
  const away = machines.value.filter(({ reachable }) => !reachable).length;
  return (
    <Panel title="Machines">
      <p class="quiet">
        {hasWorkers.value
          ? `${plural(workers.value.size, "worker")}, ${away ? `${away} unreachable` : "all connected"}.`
          : "One board for several machines."}
      </p>
      <a href={machinesLink}>Workers and hub</a>
    </Panel>
  );
}

export function MachinesView() {
  const [leaving, setLeaving] = useState<Machine>();
  const trouble = ({ local, reachable }: Machine) => (local ? 0 : reachable ? 2 : 1);
  return (
    <>
      <BackToSystem />
      <h1>Machines</h1>
      <div class="columns">
        <div class="side">
          <OwnHub />
          {may("createToken") && <AddWorker />}
        </div>
        <div class="wide">
          <Panel title="On this board">
            <ul class="rows" aria-label="Machines">
              {machines.value
                .toSorted((a, b) => trouble(a) - trouble(b))
                .map((machine) => (
                  <Row key={machine.id} machine={machine} onCutOff={setLeaving} />
                ))}
            </ul>
            {!may("createToken") && <p class="quiet">Adding a worker and cutting one off need the admin scope.</p>}
          </Panel>
        </div>
      </div>
      {leaving && <CutOff machine={leaving} onClose={() => setLeaving(undefined)} />}
    </>
  );
}

function Row({ machine, onCutOff }: { machine: Machine; onCutOff: (machine: Machine) => void }) {
  const { name, local, reachable, last_seen, allow, version, skew_millis } = machine;
  const facts = [
    !reachable && last_seen && `last seen ${formatMoment(last_seen)}`,
    !local && `allows ${allow}`,
    `deckd ${version}`,
    skew_millis && `clock ${Math.abs(skew_millis / 1000)} s ${skew_millis > 0 ? "ahead" : "behind"}`,
  ];
  return (
    <li class={local ? "idle" : reachable ? "done" : "error"}>
      <span class="grow">
        <strong>
          <Words text={name} />
        </strong>{" "}
        <span class="state">{local ? "This one" : reachable ? "Connected" : "Unreachable"}</span>
        <span class="quiet device-facts">
          <Words text={facts.filter(Boolean).join(" · ")} />
        </span>
      </span>
      <SessionCount name={name} worker={local ? "" : name} />
      {!local && may("revokeDevice") && (
        <button type="button" aria-label={`Cut off ${name}`} onClick={() => onCutOff(machine)}>
          Cut off
        </button>
      )}
    </li>
  );
}

function SessionCount({ name, worker }: { name: string; worker: string }) {
  const count = sessionCounts.value.get(worker) ?? 0;
  return <a href={`${boardLink}?machine=${encodeURIComponent(name)}`}>{plural(count, "session")}</a>;
}

function CutOff({ machine: { name, device = "" }, onClose }: { machine: Machine; onClose: () => void }) {
  const command = useCommand();
  const onSubmit = () => command.run((key) => call("revokeDevice", { params: { id: device }, key }).then(onClose));
  return (
    <Modal
      title={`Cut off ${name}?`}
      command={command}
      submit={{ label: "Revoke its token", destructive: true, onSubmit }}
      onClose={onClose}
    >
      <p>Its sessions leave this board, and its agents go on. What it has sent stays.</p>
    </Modal>
  );
}

const loadReach = () => call("getReach");

/** Where a worker finds this deckd, and the flag that makes it trust deckd's own CA there. */
function hubAddress(reach: Reach | undefined) {
  const url = location.protocol === "https:" && location.origin !== reach?.panel_url ? location.origin : (reach?.url ?? location.origin);
  return { url, pin: reach?.ca && reach.urls.includes(url) ? ["--pin", reach.ca.fingerprint] : [] };
}

function AddWorker() {
  const [made, setMade] = useState<Credential>();
  const create = async (name: string) =>
    setMade(await call("createToken", { body: { name: name.trim(), scope: "relay" }, key: newKey() }));
  const { data: reach } = useQuery(loadReach);
  const hub = hubAddress(reach);
  const line = made && shellWords(["deckctl", "relay", "set", hub.url, "--token", made.token, ...hub.pin]);
  return (
    <Panel title="Add a worker">
      <OneField label="Its name" submit="Make its token" input={{ autocomplete: "off" }} onSubmit={create} />
      {line && (
        <div class="caution" role="status">
          <p>
            Run this on <Words text={made.name} />. It is shown only this once. <CopyButton text={line} />
          </p>
          <pre class="secret">{line}</pre>
          {!hub.url.startsWith("https:") && (
            <p>
              Another machine needs this hub’s https address (<code>deckctl expose</code>), or an SSH tunnel to it.
            </p>
          )}
        </div>
      )}
    </Panel>
  );
}
