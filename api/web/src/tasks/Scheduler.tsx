import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { SchedulerStatus } from "../api/schema.gen";
import { type Command, useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { useWarningCommand } from "../launch/Resume";
import { Field, Toggle } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { may } from "../state/access";
import { now } from "../state/clock";
import { topics } from "../state/topics";
import { formatDollars, formatSoon, formatWhole } from "../text/format";
import { Words } from "../text/Text";
import { Cost } from "../usage/Cost";
import { closeDialog, openDialog } from "./dialog";

/** It outlives the view, so that the board below does not move on the way back. */
const scheduler = signal<SchedulerStatus | undefined>(undefined);
const load = async () => void (scheduler.value = await call("getScheduler"));

/** The hours and the day's cost change without an event, so the clock counts as a change too. */
function useScheduler() {
  useQuery(load, `${topics.tasks.value} ${now.value}`);
  return scheduler.value;
}

const turn = (enabled: boolean) => call("setScheduler", { body: { enabled } });

export function TurnOn({ via }: { via: Command }) {
  if (useScheduler()?.enabled !== false || !may("setScheduler")) return null;
  return (
    <button type="button" aria-disabled={via.running} onClick={() => via.run(() => turn(true))}>
      Turn the scheduler on
    </button>
  );
}

export function Scheduler() {
  const status = useScheduler();
  const { running, run } = useWarningCommand();
  if (!status) return <p class="quiet">Loading…</p>;
  const { enabled, holding, until, ready, daily_spawns, daily_cost_usd, limited = {} } = status;
  const tone = enabled ? "done" : ready > 0 ? "waiting" : "idle";
  return (
    <section aria-label="Scheduler">
      <div class="grow">
        <p class={tone}>
          <span class="state">Scheduler {enabled ? "on" : "off"}</span>
          {!enabled && ", so no task starts by itself"}
          {enabled && holding && (
            <Words text={`, but holding${until ? ` until ${formatSoon(until)}` : ""}: ${holding}`} />
          )}
        </p>
        {Object.entries(limited).map(([agent, reset]) => (
          <p key={agent} class="caution">
            {agent} is at its plan’s limit until {formatSoon(reset)}.
          </p>
        ))}
        <p class="hint">
          {status.running} of {status.concurrency} at work · {formatWhole(ready)} ready · today{" "}
          {formatWhole(status.spawns_today)}
          {daily_spawns > 0 && ` of ${formatWhole(daily_spawns)}`} started,{" "}
          <Cost usd={status.cost_today_usd || (status.unpriced_models ? null : 0)} unpriced={status.unpriced_models} />
          {daily_cost_usd > 0 && ` of ${formatDollars(daily_cost_usd)}`}
        </p>
      </div>
      {may("setScheduler") && (
        <div class="actions">
          <button type="button" aria-disabled={running} onClick={() => run(() => turn(!enabled))}>
            Turn {enabled ? "off" : "on"}
          </button>
          <button type="button" aria-haspopup="dialog" onClick={() => openDialog(<Settings schedule={status} />)}>
            Settings
          </button>
        </div>
      )}
    </section>
  );
}

const amounts = [
  ["concurrency", "Tasks at once", ""],
  ["verify_concurrency", "Verify runs at once", ""],
  ["daily_spawns", "Starts a day", "0 for no limit."],
  ["daily_cost_usd", "Dollars a day", "0 for no limit."],
  ["stall_minutes", "Stall minutes", "A silent turn is then begun again. 0 for never."],
  ["escalate_minutes", "Escalation minutes", "The orchestrator’s time, before the inbox."],
  ["review_rounds", "Review rounds", "This many rejections block a task."],
] as const;

/** Sends only what was edited. */
function Settings({ schedule }: { schedule: SchedulerStatus }) {
  const [typed, setTyped] = useState<Partial<Record<(typeof amounts)[number][0], string>>>({});
  const [rest, setRest] = useState<Partial<Pick<SchedulerStatus, "hours" | "auto_review">>>({});
  const command = useCommand();
  const numbers = Object.fromEntries(Object.entries(typed).map(([name, text]) => [name, Number(text)]));
  const onSubmit = () => command.run(() => call("setScheduler", { body: { ...numbers, ...rest } }).then(closeDialog));
  return (
    <Modal title="Scheduler" onClose={closeDialog} command={command} submit={{ label: "Save", onSubmit }}>
      <Field
        label="Hours"
        code
        required
        hint="always, or such as 22-6 or 22:30-06:00, in deckd’s time zone."
        value={rest.hours ?? schedule.hours}
        onChange={(hours) => setRest({ ...rest, hours })}
      />
      <div class="pairs">
        {amounts.map(([name, label, hint]) => (
          <Field
            key={name}
            type="number"
            step={name === "daily_cost_usd" ? "any" : 1}
            required
            label={label}
            hint={hint}
            value={typed[name] ?? String(schedule[name])}
            onChange={(text) => setTyped({ ...typed, [name]: text })}
          />
        ))}
      </div>
      <Toggle
        label="Start reviews automatically"
        on={rest.auto_review ?? schedule.auto_review}
        onChange={(auto_review) => setRest({ ...rest, auto_review })}
      />
    </Modal>
  );
}
