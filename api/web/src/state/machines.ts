import { computed, signal } from "@preact/signals";
import type { Machine, Session } from "../api/schema.gen";

/** This deckd's own, then its workers by name. */
export const machines = signal<Machine[]>([]);

/** Until there is a worker, the page says nothing of machines. */
export const hasWorkers = computed(() => machines.value.length > 1);

export const workers = computed(
  () => new Map(machines.value.filter(({ local }) => !local).map((machine) => [machine.name, machine])),
);

export type Whereabouts = Partial<Pick<Session, "machine" | "relayed">>;

/** The name of a session's worker, or "" for this machine. */
export const workerOf = (session?: Whereabouts) => (session?.relayed && session.machine) || "";
