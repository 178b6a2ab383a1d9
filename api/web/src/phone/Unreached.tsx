import { entries } from "../inbox/entries";
import { Unsent } from "../inbox/Unsent";
import { link } from "../state/connection";
import { Exact } from "../text/Text";

/** Stands in for every view until deckd has been heard from. */
export function Unreached() {
  if (link.value !== "offline") return <h1 class="connecting quiet">Connecting to deckd…</h1>;
  return (
    <>
      <div class="card welcome signed-out">
        <h1>{navigator.onLine ? "deckd cannot be reached" : "This device has no network"}</h1>
        <p class="quiet">Nothing is known of your agents now. The board appears as soon as deckd answers.</p>
      </div>
      {entries.value.map(
        (entry) =>
          entry.unsent.value && (
            <section key={entry.brief.id} class="card" aria-label="Your answer">
              <pre class="command">
                <Exact text={entry.brief.summary} />
              </pre>
              <Unsent entry={entry} />
            </section>
          ),
      )}
    </>
  );
}
