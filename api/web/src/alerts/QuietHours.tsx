import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { QuietHours as Hours } from "../api/schema.gen";
import { may } from "../state/access";
import { attempt } from "../state/messages";

export function QuietHours({ hours, onChange }: { hours: Hours; onChange: () => void }) {
  const [from, setFrom] = useState(hours.from ?? "22:00");
  const [to, setTo] = useState(hours.to ?? "07:00");
  const { timeZone: zone } = Intl.DateTimeFormat().resolvedOptions();
  const save = (body: Hours) => attempt(call("setQuietHours", { body }).then(onChange));
  const submit = (event: Event) => {
    event.preventDefault();
    save({ from, to, zone });
  };
  return (
    <section class="card" aria-labelledby="quiet-title">
      <h2 id="quiet-title">Quiet hours</h2>
      <p>
        {hours.from
          ? `Every day from ${hours.from} to ${hours.to ?? ""}, ${hours.zone ?? "deckd's"} time.`
          : "None. They hold alerts back every day, and deliver what still waits when they end."}
      </p>
      {may("setQuietHours") && (
        <form class="actions quiet-hours" onSubmit={submit}>
          <label class="field">
            <span>From</span>
            <input type="time" required value={from} onInput={(event) => setFrom(event.currentTarget.value)} />
          </label>
          <label class="field">
            <span>To</span>
            <input type="time" required value={to} onInput={(event) => setTo(event.currentTarget.value)} />
          </label>
          <button type="submit">Set</button>
          {hours.from && (
            <button type="button" onClick={() => save({})}>
              Turn off
            </button>
          )}
        </form>
      )}
    </section>
  );
}
