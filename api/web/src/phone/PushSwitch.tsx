import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useCommand } from "../api/useCommand";
import { Words } from "../text/Text";
import { registration } from "./install";
import { Obstacle } from "./Obstacle";
import { hasPush, subscribed, turnPushOff, turnPushOn } from "./push";

/** deckd waits for the push service. */
const testDeadline = 30_000;

/** Turns notifications on, with a test, or says what stands in their way. */
export function PushSwitch() {
  const { run, running, failure } = useCommand();
  const [tested, setTested] = useState(false);
  const worker = registration.value;
  if (!worker || !hasPush) return <Obstacle />;

  const test = async () => {
    setTested(false);
    await call("testPush", { signal: AbortSignal.timeout(testDeadline) });
    setTested(true);
  };
  return (
    <>
      <p role="status" aria-label="Notifications">
        {subscribed.value
          ? `Notifications are on.${tested ? " A test is on its way." : ""}`
          : "Get a notification when an agent needs you and you are away. It travels encrypted through your browser's push service."}
      </p>
      {subscribed.value ? (
        <div class="actions">
          <button type="button" disabled={running} onClick={() => run(test)}>
            Send a test
          </button>
          <button type="button" disabled={running} onClick={() => run(turnPushOff)}>
            Turn notifications off
          </button>
        </div>
      ) : (
        <div class="actions">
          <button
            type="button"
            class="primary"
            disabled={running}
            onClick={() => run(() => turnPushOn(worker).then(test))}
          >
            Turn notifications on
          </button>
        </div>
      )}
      {failure && (
        <p class="failure" role="alert">
          <Words text={failure} />
        </p>
      )}
    </>
  );
}
