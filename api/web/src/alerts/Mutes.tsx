import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { me } from "../state/access";
import { attempt } from "../state/messages";

const loadDevices = () => call("listDevices");

/** Mutes the other devices that show the page. */
export function Mutes({ muted, onChange }: { muted: string[]; onChange: () => void }) {
  const others = useQuery(loadDevices).data?.filter(({ id, kind }) => kind !== "token" && id !== me.value?.device);
  if (!others?.length) return null;
  return (
    <section class="card" aria-labelledby="mutes-title">
      <h2 id="mutes-title">Other devices</h2>
      <ul class="rows">
        {others.map(({ id, name }) => {
          const silent = muted.includes(name);
          const verb = silent ? "Unmute" : "Mute";
          const toggle = () => attempt(call("muteDevice", { params: { id }, body: { muted: !silent } }).then(onChange));
          return (
            <li key={id}>
              <span class="grow">
                {name} {silent && <span class="tag">muted</span>}
              </span>
              <button type="button" aria-label={`${verb} ${name}`} onClick={toggle}>
                {verb}
              </button>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
