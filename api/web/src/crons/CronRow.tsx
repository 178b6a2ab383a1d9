import { call } from "../api/client";
import type { Cron } from "../api/schema.gen";
import { useWarningCommand } from "../launch/Resume";
import { Facts } from "../shell/Facts";
import { may } from "../state/access";
import { now } from "../state/clock";
import { say } from "../state/messages";
import { taskLink } from "../state/route";
import { openDialog } from "../tasks/dialog";
import { Age } from "../text/Age";
import { formatSoon, formatSpan, plural } from "../text/format";
import { Exact, Words } from "../text/Text";
import { Removal } from "./Removal";

export function CronRow({ cron }: { cron: Cron }) {
  const { id, name, schedule, zone, enabled, next_at, last_task, last_at, last_status, skipped, failure } = cron;
  const { running, run } = useWarningCommand();
  const params = { id };
  const runNow = async (key: string) => say(`Added task #${(await call("runCron", { params, key })).id}.`);
  const turn = enabled ? "Disable" : "Enable";
  const removal = (
    <Removal what={name} remove={() => call("removeCron", { params })} refocus="crons-title">
      The tasks that it has added stay.
    </Removal>
  );
  return (
    <li>
      <div class="grow">
        <h3>
          <Words text={name} />
        </h3>
        <p class="quiet">
          <span class="verbatim">{schedule}</span> · {zone === "Local" ? "deckd’s time" : zone}
        </p>
        <p class={next_at ? undefined : "quiet"}>
          {next_at ? `Next ${formatSoon(next_at)}, in ${formatSpan(Date.parse(next_at) - now.value)}` : "Disabled"}
        </p>
        {last_task && last_at && (
          <p class="hint">
            <a href={taskLink(last_task)}>Task #{last_task}</a> · {last_status?.replace("_", " ")} · <Age at={last_at} />
            {skipped && ` · skipped ${plural(skipped, "time")} since`}
          </p>
        )}
      </div>
      {may("runCron") && (
        <div class="actions">
          <button type="button" aria-label={`Run ${name}`} aria-disabled={running} onClick={() => run(runNow)}>
            Run
          </button>
          <button
            type="button"
            aria-label={`${turn} ${name}`}
            aria-disabled={running}
            onClick={() => run(() => call(enabled ? "disableCron" : "enableCron", { params }))}
          >
            {turn}
          </button>
          <button type="button" aria-label={`Remove ${name}`} aria-haspopup="dialog" onClick={() => openDialog(removal)}>
            Remove
          </button>
        </div>
      )}
      {failure && (
        <p class="failure">
          <Words text={`It added no task when it was last due: ${failure}`} />
        </p>
      )}
      <Template cron={cron} />
    </li>
  );
}

function Template({ cron: { task } }: { cron: Cron }) {
  const chosen = {
    Where: task.repo ?? "An empty folder",
    Agent: [task.agent ?? task.race?.join(" against "), task.model, task.effort].filter(Boolean).join(", "),
    Verify: task.verify && <Exact text={task.verify} />,
    Mode: task.mode,
    Reviewer: task.no_review ? "None" : task.reviewer?.agent,
    "Pull request": task.pr && "Opens one",
  };
  return (
    <details>
      <summary>
        Its task: <Words text={task.title} />
      </summary>
      <Facts rows={Object.fromEntries(Object.entries(chosen).filter(([, value]) => value))} />
      <p class="lines">
        <Words text={task.prompt ?? task.title} />
      </p>
    </details>
  );
}
