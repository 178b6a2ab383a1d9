import { useState } from "preact/hooks";
import { WaysIn } from "../admit/WaysIn";
import { AlertsCard } from "../alerts/AlertsView";
import { call } from "../api/client";
import type { Problem, Status } from "../api/schema.gen";
import { dropToken, token } from "../api/token";
import { useQuery } from "../api/useQuery";
import { Grants } from "../grants/Grants";
import { HardwareCard } from "../devices/DevicesView";
import { hardware } from "../devices/hardware";
import type { Driven } from "../devices/kinds";
import { MachinesCard } from "../machines/MachinesView";
import { Reach } from "../reach/Reach";
import { RulesCard } from "../rules/RulesView";
import { StartSimulation, StopSimulation } from "../sessions/Simulation";
import { Facts } from "../shell/Facts";
import { may, me } from "../state/access";
import { now } from "../state/clock";
import { attempt } from "../state/messages";
import { devicesLink } from "../state/route";
import { theme, toggleTheme } from "../state/theme";
import { formatMoment, plural } from "../text/format";
import { Exact, Words } from "../text/Text";
import { WeatherCard } from "../weather/WeatherCard";
import { RestartButton } from "../workspace/Restart";
import { WorkspaceSettings } from "../workspace/Settings";
import { Audit } from "./Audit";
import { Devices } from "./Devices";
import { Index } from "./Index";
import { Prices } from "./Prices";
import { scopes } from "./scopes";
import { Tree } from "./Tree";
import { Upkeep } from "./Upkeep";

const loadSystem = () => Promise.all([call("status"), call("tree")]);

async function signOut() {
  const bearer = token.value;
  await call("signOut");
  dropToken(bearer);
}

export function SystemView() {
  const { data, failure } = useQuery(loadSystem, now.value);
  const [changes, setChanges] = useState(0);
  const changed = () => setChanges((count) => count + 1);
  const [status, tree] = data ?? [];
  return (
    <>
      <h1 class="spoken">System</h1>
      {failure && <p class="failure">{failure}</p>}
      {status && <Problems problems={status.problems} />}
      <div class="columns">
        <div class="side">
          <AlertsCard />
          <RulesCard />
          <MachinesCard />
          <HardwareCard />
          <WaysIn version={changes + now.value} onChange={changed} />
          <Reach version={changes + now.value} onChange={changed} />
          {may("setWeather") && <WeatherCard />}
          {status && <Daemon status={status} />}
          <Index />
          <section class="card" aria-labelledby="browser-title">
            <h2 id="browser-title">This browser</h2>
            {me.value && (
              <Facts rows={{ Name: me.value.name, Scope: `${me.value.scope}: ${scopes[me.value.scope]}` }} />
            )}
            {!may("listDevices") && <p class="quiet">Devices, backups and the audit log need the admin scope.</p>}
            <div class="actions">
              <button type="button" onClick={toggleTheme}>
                Use the {theme.value === "dark" ? "light" : "dark"} theme
              </button>
              <button type="button" onClick={() => attempt(signOut())}>
                Sign out
              </button>
            </div>
          </section>
        </div>
        <div class="wide">
          {may("listDevices") && <Devices version={changes + now.value} onChange={changed} />}
          {may("listGrants") && <Grants version={changes + now.value} onChange={changed} />}
          {tree && <Tree root={tree} />}
          {may("saveMacro") && <WorkspaceSettings />}
          <Prices />
          {may("backup") && <Upkeep onChange={changed} />}
          {may("listAudit") && <Audit version={changes + now.value} />}
        </div>
      </div>
    </>
  );
}

function Daemon({ status }: { status: Status }) {
  return (
    <section class="card" aria-labelledby="daemon-title">
      <h2 id="daemon-title">Daemon</h2>
      <Facts
        rows={{
          Version: status.version,
          Machine: status.machine,
          Address: status.url,
          Store: status.store,
          ...(status.local && { Drivers: "Device drivers are off (--local)" }),
          Started: formatMoment(status.started_at),
          Process: status.pid,
          Program: <Exact text={status.executable} />,
        }}
      />
      {status.outdated && (
        <p class="caution">
          The build on disk has changed since deckd started. Run <code>deckctl daemon restart</code> to use it.
        </p>
      )}
      <RestartButton />
      <StartSimulation />
      <StopSimulation />
    </section>
  );
}

const isDown = ({ link }: Driven) => link.state === "down" || (link.state === "waiting" && Boolean(link.error));

function Problems({ problems }: { problems: Problem[] }) {
  const down = hardware.value?.filter(isDown) ?? [];
  return (
    <section class="card" aria-labelledby="problems-title">
      <h2 id="problems-title">Problems</h2>
      {problems.length + down.length === 0 && <p class="quiet">None since deckd started.</p>}
      {down.map(({ id, name, link }) => (
        <div key={id} class="caution">
          <p>
            <strong>
              <Words text={`The link to ${name} is down: ${link.error ?? "no answer"}`} />
            </strong>
          </p>
          <p>
            Fix: check its power and cable, or remove it under <a href={devicesLink}>Devices</a>.
          </p>
        </div>
      ))}
      {problems.map(({ code, warning, message, fix, count, last_at }) => (
        <div key={code} class={warning ? "caution" : "failure"}>
          <p>
            <strong>{message}</strong>
          </p>
          <p>Fix: {fix}</p>
          <p>
            {plural(count, "time")}, last on {formatMoment(last_at)}
          </p>
        </div>
      ))}
    </section>
  );
}
