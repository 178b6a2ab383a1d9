import { call } from "../api/client";
import type { AlertStatus } from "../api/schema.gen";
import { may } from "../state/access";
import { attempt } from "../state/messages";
import { formatSoon, plural } from "../text/format";

const spans = [
  ["30 min", 30 * 60],
  ["2 h", 2 * 60 * 60],
  ["8 h", 8 * 60 * 60],
] as const;

export function Snooze({ status, onChange }: { status: AlertStatus; onChange: () => void }) {
  const { held_until, snoozed_until, waiting, where } = status;
  const snooze = (seconds: number) => attempt(call("snoozeAlerts", { body: { seconds } }).then(onChange));
  return (
    <section class="card" aria-labelledby="snooze-title">
      <h2 id="snooze-title">Now</h2>
      <p role="status" class={held_until && "caution"}>
        {held_until
          ? `${snoozed_until ? "Snoozed" : "Quiet"} until ${formatSoon(held_until)}. What still waits is delivered then.`
          : "Alerts are on."}
        {held_until && waiting > 0 && ` So far: ${plural(waiting, "alert")}.`}
      </p>
      <p class="quiet">You are {where}.</p>
      {may("snoozeAlerts") && (
        <div class="actions" role="group" aria-label="Snooze">
          <span>Snooze</span>
          {spans.map(([label, seconds]) => (
            <button key={label} type="button" onClick={() => snooze(seconds)}>
              {label}
            </button>
          ))}
          {snoozed_until && (
            <button type="button" class="primary" onClick={() => snooze(0)}>
              End the snooze
            </button>
          )}
        </div>
      )}
    </section>
  );
}
