import { useCallback } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { topics } from "../state/topics";

/** Follows every task's changes, since its outlook and its children depend on others. */
export function useTask(id: string) {
  const load = useCallback(() => call("getTask", { params: { id } }), [id]);
  return useQuery(load, topics.tasks.value);
}
