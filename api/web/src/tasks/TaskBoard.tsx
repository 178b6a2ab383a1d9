import { signal } from "@preact/signals";
import { useCallback, useId, useLayoutEffect } from "preact/hooks";
import { token } from "../api/token";
import { useQuery } from "../api/useQuery";
import { Critter } from "../critter/Critter";
import { MachinePicker } from "../machines/MachinePicker";
import { Failure } from "../shell/Failure";
import { choose, chosen } from "../state/route";
import { topics } from "../state/topics";
import { wide } from "../state/width";
import { type ColumnName, columnNames, type Columns, loadColumns } from "./columns";
import { Orchestrator } from "./Orchestrator";
import { Scheduler } from "./Scheduler";
import { TaskCard } from "./TaskCard";

const step = 20;
/** A column draws no more. `deckctl task ls` lists all. */
const most = 500;
const listOrder: ColumnName[] = ["Blocked", "Review", "In progress", "Queued", "Finished"];

// These outlive the view, so the way back from a task finds its card in place.
const unfolded = signal<Partial<Record<ColumnName, number>>>({});
const board = signal<{ machine: string; columns: Columns } | undefined>(undefined);
token.subscribe(() => (board.value = undefined));

export function TaskBoard() {
  const limit = Math.max(0, ...Object.values(unfolded.value)) + 3 * step;
  const machine = chosen("machine");
  const load = useCallback(
    async (_: unknown, wanted: AbortSignal) => {
      const columns = await loadColumns(limit, machine);
      if (!wanted.aborted) board.value = { machine, columns };
    },
    [limit, machine],
  );
  const columns = board.value?.machine === machine && board.value.columns;
  const { failure } = useQuery(load, topics.tasks.value);
  return (
    <>
      <MachinePicker value={machine} onChange={(worker) => choose("machine", worker)} />
      {!machine && (
        <div class="card overseers">
          <Scheduler />
          <Orchestrator />
        </div>
      )}
      <Failure text={failure} />
      {columns ? <Board columns={columns} /> : !failure && <p class="quiet">Loading…</p>}
    </>
  );
}

function Board({ columns }: { columns: Columns }) {
  // A card that changes its column is made anew, and so loses the focus.
  const focused = document.activeElement?.closest("a.task")?.getAttribute("href");
  useLayoutEffect(() => {
    if (focused && document.activeElement === document.body)
      document.querySelector<HTMLElement>(`a.task[href="${focused}"]`)?.focus({ preventScroll: true });
  });
  const filled = listOrder.filter((name) => columns[name].tasks.length > 0);
  if (filled.length === 0) return <NoTasks />;
  return (
    <div class="task-board">
      {(wide.value ? columnNames : filled).map((name) => (
        <Column key={name} name={name} {...columns[name]} />
      ))}
    </div>
  );
}

function Column({ name, tasks, partial }: Columns[ColumnName] & { name: ColumnName }) {
  const heading = useId();
  const more = unfolded.value[name] ?? 0;
  const shown = more + (!wide.value && name === "Queued" ? step / 4 : step);
  const hasMore = partial || tasks.length > shown;
  return (
    <section aria-labelledby={heading}>
      <h2>
        <span id={heading}>{name}</span> <span class="quiet">{`${tasks.length}${partial ? "+" : ""}`}</span>
      </h2>
      <ul>
        {tasks.slice(0, shown).map((task) => (
          <TaskCard key={task.id} task={task} />
        ))}
      </ul>
      {hasMore && shown < most && (
        <button
          type="button"
          class="more"
          onClick={() => (unfolded.value = { ...unfolded.value, [name]: more + 2 * step })}
        >
          Show more
        </button>
      )}
      {hasMore && shown >= most && (
        <p class="quiet">
          <code>deckctl task ls</code> lists the rest.
        </p>
      )}
    </section>
  );
}

function NoTasks() {
  return (
    <div class="card welcome">
      <Critter pose="idle" size="large" />
      <h2>No task yet</h2>
      <ol>
        <li>Add a task. An agent does it in a worktree and branch of its own.</li>
        <li>deckd runs your verify command, and a fresh reviewer looks for grounds to reject the work.</li>
        <li>Turn the scheduler on, and find the reviewed branches in your inbox.</li>
      </ol>
    </div>
  );
}
