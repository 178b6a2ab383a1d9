import { machines } from "../state/machines";
import type { TaskDetail, TaskEvent } from "./schema.gen";

// Each machine numbers its own tasks. In the page a worker's is "3@rack", so that no id can reach another machine's task.

export const workerOfTask = (id = "") => /^\d+@(.+)$/s.exec(id)?.[1] ?? "";

type Fields = Partial<Omit<TaskDetail, "events"> & { events: TaskEvent[]; machine: string }>;

function mapIds(task: Fields, change: (id: string) => string): Fields {
  const one = (id?: string) => id && change(id);
  return {
    ...task,
    id: one(task.id),
    parent: one(task.parent),
    winner: one(task.winner),
    blocked_by: task.blocked_by?.map(change),
    waiting_for: task.waiting_for?.map(change),
    children: task.children?.map((child) => mapIds(child, change) as typeof child),
    events: task.events?.map((event) => ({ ...event, task: one(event.task) })),
  };
}

/** The worker whose task a call's parameters or body name. */
export const workerNamedIn = (input?: Fields) => workerOfTask(input?.id ?? input?.parent);

/** Gives parameters or a body the worker's own numbers. */
export const forWorker = <T>(input: T, worker: string): T =>
  input && (mapIds(input, (id) => (workerOfTask(id) === worker ? String(parseInt(id)) : id)) as T);

/** `asked` is a worker, or else "any" or "all", whose tasks each say where they are. */
export function fromWorker(result: unknown, asked: string): unknown {
  if (Array.isArray(result)) return result.map((task) => fromWorker(task, asked));
  const task = result as Fields;
  const several = asked === "any" || asked === "all";
  const worker = several ? task.machine : asked;
  return worker && worker !== machines.peek()[0]?.name ? mapIds(task, (id) => `${id}@${worker}`) : task;
}
