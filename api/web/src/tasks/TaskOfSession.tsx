import { useCallback } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { taskLink } from "../state/route";
import { tasksInUse } from "./needs";

/** Links a worker or a reviewer to its task. */
export function TaskOfSession({ session }: { session: string }) {
  const inUse = tasksInUse.value;
  const load = useCallback(async () => (inUse ? call("listTasks", { params: { session } }) : []), [session, inUse]);
  const task = useQuery(load).data?.[0];
  if (!task) return null;
  return (
    <a class="task-link" href={taskLink(task.id)}>
      Task {task.id}
    </a>
  );
}
