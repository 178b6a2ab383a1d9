import type { Task } from "../api/schema.gen";
import { Facts } from "../shell/Facts";
import { taskLink } from "../state/route";
import { formatDollars, formatDuration } from "../text/format";
import { Words } from "../text/Text";
import { castOf, stateOf, toneOf } from "./describe";
import { TaskChanges } from "./Evidence";
import { Marks } from "./Marks";
import { Activity } from "./TaskCard";

/** The runners side by side; once the race is over, the best first. */
export function Race({ runners, winner }: { runners: Task[]; winner?: string }) {
  return (
    <>
      <section aria-labelledby="runners-title">
        <h2 id="runners-title">Runners</h2>
        <ol class="runners">
          {runners.map((runner) => (
            <Runner key={runner.id} task={runner} won={runner.id === winner} />
          ))}
        </ol>
      </section>
      <div class="runners diffs">
        {runners.map(
          (runner) =>
            runner.branch && (
              <TaskChanges key={runner.id} task={runner} title={`Changes of #${runner.id}, ${castOf(runner)}`} />
            ),
        )}
      </div>
    </>
  );
}

function Runner({ task, won }: { task: Task; won: boolean }) {
  const { id, rank, reason, started_at, finished_at, cost_usd } = task;
  const rows = {
    "Failed runs": String(task.verify_failures ?? 0),
    Rejections: String(task.rejections ?? 0),
    Cost: cost_usd !== null && formatDollars(cost_usd),
    ...(started_at && finished_at && { Time: formatDuration(Date.parse(finished_at) - Date.parse(started_at)) }),
  };
  return (
    <li>
      <a class={`card task ${toneOf(task)}`} href={taskLink(id)} data-item>
        <h3>
          {rank && `${rank}. `}
          <Words text={castOf(task)} /> <span class="quiet">#{id}</span> {won && <span class="count">winner</span>}
        </h3>
        <p class="state">
          <Words text={stateOf(task)} />
        </p>
        <p class="marks">
          <Marks task={task} lacks />
        </p>
        {started_at && <Facts rows={rows} />}
        {reason && (
          <p class="reason">
            <Words text={reason} />
          </p>
        )}
        <Activity task={task} />
      </a>
    </li>
  );
}
