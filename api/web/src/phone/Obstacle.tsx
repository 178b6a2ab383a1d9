import { call } from "../api/client";
import type { Authority } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { onApplePhone, worker } from "./install";

/** Says why this browser cannot get notifications, and what to do about it. */
export function Obstacle() {
  if (worker.value === "starting") return <p class="quiet">Checking whether this browser can get notifications…</p>;
  if (worker.value === "untrusted") return <Trust />;
  if (worker.value === "insecure")
    return <p class="caution">Notifications need HTTPS, and this page came without it. Everything else works.</p>;
  if (onApplePhone)
    return <p>On an iPhone or iPad, only the app on the Home Screen gets notifications, from iOS 16.4 on.</p>;
  return (
    <p class="caution">
      This browser takes no notifications, as in a private window. An ntfy topic works without them.
    </p>
  );
}

const loadReach = () => call("getReach");

function Trust() {
  const ca = useQuery(loadReach).data?.ca;
  return (
    <>
      <p class="caution">
        This device seems not to trust deckd's certificate. The page works, but notifications and the app need that
        trust.
      </p>
      {ca && <Install ca={ca} />}
    </>
  );
}

function Install({ ca }: { ca: Authority }) {
  return (
    <ol class="steps">
      <li>
        <a href={new URL(ca.url).pathname}>Download deckd's certificate authority</a>, which vouches only for deckd's
        own names.
      </li>
      {onApplePhone ? (
        <li>
          In Settings, install the downloaded profile. Then turn it on under General, About, Certificate Trust Settings.
        </li>
      ) : (
        <li>Install it in the settings. On Android, search them for “CA certificate”.</li>
      )}
      <li>
        Check there that its SHA-256 fingerprint is the one that <code>deckctl expose</code> prints.
      </li>
      <li>Restart the browser, and turn notifications on under System, Alerts.</li>
    </ol>
  );
}
