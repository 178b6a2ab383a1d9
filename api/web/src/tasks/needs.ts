import { computed, effect, signal } from "@preact/signals";
import { call } from "../api/client";
import type { Task } from "../api/schema.gen";
import { token } from "../api/token";
import { useQuery } from "../api/useQuery";
import { now } from "../state/clock";
import { hasWorkers } from "../state/machines";
import { topics } from "../state/topics";
import { loadViews } from "./views";

/** Nobody settles more in one sitting, and the rest follow as these leave. */
const limit = 500;

/** Something has happened to a task, the scheduler, a cron or a memory. */
export const tasksInUse = signal(false);

const needing = signal<Task[]>([]);

/** The tasks that are in the inbox, oldest first. Until `needs_at` one is the orchestrator's. */
export const neededTasks = computed(() => {
  const at = ({ needs_at = "" }: Task) => Date.parse(needs_at);
  // One that was never held back counts whatever this device's clock says.
  const due = (task: Task) => at(task) <= Math.max(now.value, Date.now(), Date.parse(task.updated_at));
  return needing.value.filter(due).sort((a, b) => at(a) - at(b));
});

async function load() {
  tasksInUse.value ||= (await call("listTaskEvents", { params: { limit: 1 } })).length > 0;
  const machine = hasWorkers.value ? "all" : "";
  if (!tasksInUse.value && !machine) return;
  const tasks = await call("listTasks", { params: { needs: true, limit }, machine });
  tasksInUse.value ||= tasks.length > 0;
  if (tasksInUse.value) await loadViews();
  needing.value = tasks;
}

/** Keeps those signals current while it is rendered. */
export function FollowTasks() {
  useQuery(load, [topics.tasks.value, hasWorkers.value && topics.machines.value].join());
  return null;
}

effect(() => {
  if (token.value) return;
  tasksInUse.value = false;
  needing.value = [];
});
