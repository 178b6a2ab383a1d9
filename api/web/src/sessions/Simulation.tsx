import { computed } from "@preact/signals";
import { call } from "../api/client";
import { may } from "../state/access";
import { liveSessions } from "../state/board";
import { attempt } from "../state/messages";

const simulating = computed(() => liveSessions.value.some(({ agent }) => agent === "sim"));

export function StartSimulation() {
  if (simulating.value || !may("startSim")) return null;
  return (
    <button type="button" onClick={() => attempt(call("startSim", { body: {} }))}>
      Start simulated agents
    </button>
  );
}

export function StopSimulation() {
  if (!simulating.value || !may("stopSim")) return null;
  return (
    <button type="button" onClick={() => attempt(call("stopSim"))}>
      Stop simulated agents
    </button>
  );
}
