import { call } from "../api/client";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { play } from "./chimes";
import { PushSwitch } from "./PushSwitch";

const loadAlerts = () => call("myAlerts");

/** How this browser or app is alerted. Every scope may change that. */
export function ThisDevice() {
  const { data, reload } = useQuery(loadAlerts);
  const { run, running, failure } = useCommand();
  const mute = () => run(() => call("muteMe", { body: { muted: !data?.muted } }).then(reload));
  return (
    <section class="card this-device" aria-labelledby="this-device-title">
      <h2 id="this-device-title">This device</h2>
      <PushSwitch />
      <p>
        {data?.muted
          ? "Muted: it plays no chimes, and its notifications are silent."
          : "It plays chimes while this page is open, once you have tapped or typed in it."}
      </p>
      <div class="actions">
        <button type="button" disabled={!data || running} onClick={mute}>
          {data?.muted ? "Unmute" : "Mute"}
        </button>
        <button type="button" class="plain" onClick={() => play("finished")}>
          Hear “finished”
        </button>
        <button type="button" class="plain" onClick={() => play("needsYou")}>
          Hear “needs you”
        </button>
      </div>
      {failure && (
        <p class="failure" role="alert">
          {failure}
        </p>
      )}
    </section>
  );
}
