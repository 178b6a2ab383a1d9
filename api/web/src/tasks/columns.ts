import { call } from "../api/client";
import type { Task, TaskStatus } from "../api/schema.gen";
import { finished } from "./describe";

export const columnNames = ["Queued", "In progress", "Review", "Blocked", "Finished"] as const;
export type ColumnName = (typeof columnNames)[number];

export type Columns = Record<ColumnName, { tasks: Task[]; partial: boolean }>;

const homes: Record<TaskStatus, ColumnName> = {
  queued: "Queued",
  claimed: "In progress",
  in_progress: "In progress",
  review: "Review",
  blocked: "Blocked",
  done: "Finished",
  failed: "Finished",
  cancelled: "Finished",
};

/** A race speaks for its runners unless they are at work, and a failure stands out until it is seen. */
function homeOf(task: Task): ColumnName | undefined {
  if (task.racing && (finished(task) || task.status === "queued" || task.status === "blocked")) return undefined;
  return task.status === "failed" && task.needs ? "Blocked" : homes[task.status];
}

const first = (has: unknown) => (has ? 0 : 1);

/** What needs a person leads, then the queue in the order in which it starts, or the latest to finish. */
function marksOf(task: Task): number[] {
  if (finished(task)) return [first(task.needs), -Date.parse(task.finished_at ?? task.updated_at), -parseInt(task.id)];
  return [first(task.needs), first(!task.waiting_for), task.priority, parseInt(task.id)];
}

function byPlace(a: Task, b: Task): number {
  const other = marksOf(b);
  return marksOf(a).reduce((order, mark, i) => order || mark - (other[i] ?? 0), 0);
}

/** Reads at most `limit` tasks of each status, so that a long queue hides none that is at work. */
export async function loadColumns(limit: number, machine: string): Promise<Columns> {
  const list = (params: { status?: TaskStatus; ready?: boolean; needs?: boolean }) =>
    call("listTasks", { params: { ...params, limit }, machine });
  const all = await list({});
  const columns = Object.fromEntries(
    columnNames.map((name) => [name, { tasks: [] as Task[], partial: false }]),
  ) as Columns;
  if (all.length === limit) {
    const ofStatus = async (status: TaskStatus) => {
      const tasks = await list({ status });
      columns[homes[status]].partial ||= tasks.length === limit;
      return tasks;
    };
    const statuses = Object.keys(homes) as TaskStatus[];
    all.push(...(await Promise.all([...statuses.map(ofStatus), list({ ready: true }), list({ needs: true })])).flat());
  }
  // A task that has moved between two reads is in both.
  all.sort((a, b) => Date.parse(a.updated_at) - Date.parse(b.updated_at));
  for (const task of [...new Map(all.map((task) => [task.id, task])).values()].sort(byPlace)) {
    const home = homeOf(task);
    if (home) columns[home].tasks.push(task);
  }
  return columns;
}
