import { useState } from "preact/hooks";
import { call, newKey, noDeadline } from "../api/client";
import type { Pruning } from "../api/schema.gen";
import { download } from "../shell/download";
import { attempt } from "../state/messages";
import { formatBytes, formatMoment, plural } from "../text/format";

export function Upkeep({ onChange }: { onChange: () => void }) {
  const [busy, setBusy] = useState("");
  const [age, setAge] = useState("");
  const [outcome, setOutcome] = useState<{ age: string; pruning: Pruning }>();
  const run = (work: string, command: () => Promise<void>) => {
    if (busy) return;
    setBusy(work);
    attempt(
      command().finally(() => {
        setBusy("");
        onChange();
      }),
    );
  };
  const backUp = async () => download(await call("backup", { key: newKey(), signal: noDeadline }), "deckd", "tar.gz");
  const prune = (apply: boolean) => async () => {
    const body = { older_than: age.trim(), apply };
    setOutcome({ age, pruning: await call("prune", { body, key: newKey(), signal: noDeadline }) });
  };
  // Only what was previewed can be pruned.
  const pruning = outcome?.age === age ? outcome.pruning : undefined;

  return (
    <section class="card" aria-labelledby="upkeep-title">
      <h2 id="upkeep-title">Store</h2>
      <p class="quiet">A backup holds every prompt and reply, so keep it private.</p>
      <button type="button" onClick={() => run("Making a backup…", backUp)}>
        Download a backup
      </button>
      <p class="quiet">Pruning drops the texts of old events. Totals and history stay.</p>
      <form
        class="new-token"
        onSubmit={(event) => {
          event.preventDefault();
          run("Counting…", prune(false));
        }}
      >
        <label class="grow">
          Older than
          <input
            type="text"
            placeholder="the retention setting, or such as 30d"
            autocomplete="off"
            value={age}
            onInput={(event) => setAge(event.currentTarget.value)}
          />
        </label>
        <button type="submit">Preview pruning</button>
      </form>
      <p role="status">{busy || (pruning && describe(pruning))}</p>
      {pruning && !pruning.applied && anything(pruning) && (
        <button type="button" class="destructive" onClick={() => run("Pruning…", prune(true))}>
          Prune for good
        </button>
      )}
    </section>
  );
}

const anything = ({ events, requests, sessions }: Pruning) => events + requests + sessions > 0;

function describe(pruning: Pruning): string {
  const { applied, before, events, requests, sessions, bytes, freed_bytes } = pruning;
  if (!anything(pruning)) return `There is nothing to prune from before ${formatMoment(before)}.`;
  const texts = `${formatBytes(bytes)} from ${plural(events, "event")}, ${plural(requests, "request")} and ${plural(sessions, "ended session")} before ${formatMoment(before)}`;
  return applied
    ? `Dropped ${texts}, and gave ${formatBytes(freed_bytes)} back to the disk.`
    : `This would drop ${texts}.`;
}
