import { useEffect } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { ThisDevice } from "../phone/ThisDevice";
import { may } from "../state/access";
import { now } from "../state/clock";
import { alertsLink } from "../state/route";
import { BackToSystem } from "../system/BackToSystem";
import { Channels } from "./Channels";
import { Mutes } from "./Mutes";
import { QuietHours } from "./QuietHours";
import { Snooze } from "./Snooze";

const loadAlerts = () => call("getAlerts");

/** The way to the view, which stays out of the navigation. */
export function AlertsCard() {
  return (
    <section class="card" aria-labelledby="alerts-title">
      <h2 id="alerts-title">Alerts</h2>
      <p>
        <a href={alertsLink}>Notifications, chimes, snooze and quiet hours</a>
      </p>
    </section>
  );
}

export function AlertsView() {
  const { data: status, failure, reload } = useQuery(loadAlerts);
  const lapsed = Date.parse(status?.held_until ?? "") <= now.value && now.value;
  useEffect(() => {
    if (lapsed) reload();
  }, [lapsed, reload]);
  return (
    <>
      <BackToSystem />
      <h1>Alerts</h1>
      {failure && <p class="failure">{failure}</p>}
      <div class="columns alerts">
        <div class="side">
          {status && <Snooze status={status} onChange={reload} />}
          <ThisDevice />
        </div>
        <div class="wide">
          {status && may("listChannels") && <Channels loopback={status.loopback} />}
          {status && <QuietHours key={JSON.stringify(status.quiet)} hours={status.quiet} onChange={reload} />}
          {status && may("muteDevice") && <Mutes muted={status.muted} onChange={reload} />}
          {!may("listChannels") && (
            <p class="quiet">
              For quiet hours, ntfy and webhooks, use <code>deckctl alerts</code> or sign in with the admin scope.
            </p>
          )}
        </div>
      </div>
    </>
  );
}
