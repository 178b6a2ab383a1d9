import { useCallback } from "preact/hooks";
import { call } from "../api/client";
import type { Session } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { workerOf } from "../state/machines";
import { taskLink } from "../state/route";
import { tasksInUse } from "./needs";

/** Links a worker or a reviewer to its task. */
export function TaskOfSession({ of }: { of: Session }) {
  const [session, machine] = [of.id, workerOf(of)];
  const inUse = machine !== "" || tasksInUse.value;
  const load = useCallback(
    async () => (inUse ? call("listTasks", { params: { session }, machine }) : []),
    [session, machine, inUse],
  );
  const task = useQuery(load).data?.[0];
  if (!task) return null;
  return (
    <a class="task-link" href={taskLink(task.id)}>
      Task {task.id}
    </a>
  );
}
