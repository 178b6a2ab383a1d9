import { effect } from "@preact/signals";
import { call } from "../api/client";
import { token } from "../api/token";
import { useQuery } from "../api/useQuery";
import { machines } from "../state/machines";
import { topics } from "../state/topics";

const load = async () => void (machines.value = await call("listMachines"));

/** Keeps the list of machines current while it is rendered. */
export function FollowMachines() {
  useQuery(load, topics.machines.value);
  return null;
}

effect(() => {
  if (!token.value) machines.value = [];
});
