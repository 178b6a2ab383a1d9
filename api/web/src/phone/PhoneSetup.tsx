import { useEffect, useState } from "preact/hooks";
import { AdmitBrowser } from "../admit/AdmitBrowser";
import { needsHomeScreen, worker } from "./install";
import { subscribed } from "./push";
import { PushSwitch } from "./PushSwitch";

/** The last step of pairing. */
export function PhoneSetup({ done }: { done: () => void }) {
  useEffect(() => {
    addEventListener("hashchange", done);
    return () => removeEventListener("hashchange", done);
  }, [done]);
  // Trust comes first: without it the app on the Home Screen would not load.
  const homeScreen = needsHomeScreen && worker.value !== "untrusted" && worker.value !== "insecure";
  return (
    <div class="card after-pairing">
      <h1>This device is paired</h1>
      {homeScreen ? <HomeScreen /> : <PushSwitch />}
      <div class="actions">
        <button type="button" class={subscribed.value ? "primary" : ""} onClick={done}>
          Go to the board
        </button>
      </div>
    </div>
  );
}

function HomeScreen() {
  const [admitted, setAdmitted] = useState(false);
  if (admitted)
    return <p role="status">The app is in. Open it from the Home Screen, and turn notifications on there.</p>;
  return (
    <>
      <p>On an iPhone or iPad, only the app on the Home Screen gets notifications.</p>
      <ol class="steps">
        <li>
          Tap Share, then <strong>Add to Home Screen</strong>.
        </li>
        <li>Open deckd from there. The app has storage of its own, so it starts signed out and shows a code.</li>
        <li>Come back and type that code here. The app then offers notifications.</li>
      </ol>
      <AdmitBrowser onAdmitted={() => setAdmitted(true)} />
    </>
  );
}
