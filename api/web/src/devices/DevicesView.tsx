import { useState } from "preact/hooks";
import { Secret } from "../admit/Secret";
import type { AddedDevice } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Critter } from "../critter/Critter";
import { Failure } from "../shell/Failure";
import { Panel } from "../shell/Panel";
import { may } from "../state/access";
import { devicesLink, panelLink } from "../state/route";
import { plural } from "../text/format";
import { WeatherCard } from "../weather/WeatherCard";
import { AddDevice } from "./AddDevice";
import { AdoptButton } from "./BoardButtons";
import { DeviceCard } from "./DeviceCard";
import { hardware, loadHardware } from "./hardware";
import type { Driven } from "./kinds";
import { usePulse } from "./usePulse";

function tally(devices: Driven[]): string {
  const up = devices.filter(({ connected }) => connected).length;
  const down = devices.filter(({ link }) => link.state === "down").length;
  return `${plural(devices.length, "device")}, ${up} connected${down ? `, ${down} down` : ""}`;
}

export function HardwareCard() {
  return (
    <Panel title="Desk hardware">
      <p class="quiet">{hardware.value?.length ? tally(hardware.value) : "The board on a display, keys or a tablet"}.</p>
      {may("addHardware") && <a href={devicesLink}>Boards, displays and keys</a>}
      <a href={panelLink}>Use this screen as a panel</a>
    </Panel>
  );
}

export function DevicesView() {
  if (may("addHardware")) return <Hardware />;
  return (
    <>
      <h1>Devices</h1>
      <p class="quiet">Desk hardware needs the admin scope.</p>
    </>
  );
}

function Hardware() {
  const pulse = usePulse();
  // The counts of a link change with the board, unannounced.
  const { failure } = useQuery(loadHardware, pulse);
  const [adding, setAdding] = useState(false);
  const [added, setAdded] = useState<AddedDevice>();
  const devices = hardware.value;
  const onAdded = (device: AddedDevice) => {
    setAdding(false);
    if (device.token) setAdded(device);
  };
  return (
    <>
      <div class="section-head">
        <h1>Devices</h1>
        <p class="quiet">{devices?.length ? tally(devices) : ""}</p>
        <div class="actions device-tools">
          <button type="button" class="primary" aria-haspopup="dialog" onClick={() => setAdding(true)}>
            Add a device
          </button>
          <AdoptButton />
          <a class="button" href={panelLink}>
            Panel view
          </a>
        </div>
      </div>
      <Failure text={failure} />
      {added?.token && devices?.some(({ id }) => id === added.id) && (
        <Secret credential={{ ...added, token: added.token }} />
      )}
      {devices?.length === 0 && (
        <div class="card welcome">
          <Critter pose="idle" size="large" />
          <h2>No desk hardware yet</h2>
          <p class="quiet">
            deckd drives serial boards, pixel panels, keys, e-ink readers and an Android on USB. It opens only what you
            add.
          </p>
        </div>
      )}
      <div class="devices">
        {devices?.map((device) => <DeviceCard key={device.id} device={device} version={pulse} />)}
        {devices?.some(({ kind }) => kind === "eink") && <WeatherCard />}
      </div>
      {adding && <AddDevice onAdded={onAdded} onClose={() => setAdding(false)} />}
    </>
  );
}
