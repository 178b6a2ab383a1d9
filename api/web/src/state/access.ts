import { signal } from "@preact/signals";
import type { Operation } from "../api/client";
import { type Principal, routes, type Scope } from "../api/schema.gen";
import { workers } from "./machines";

/** Who this browser is; unknown until deckd has said. */
export const me = signal<Principal | undefined>(undefined);

const ladder: string[] = ["view", "answer", "act", "admin"];

const includes = (held: string | undefined, scope: string) => ladder.indexOf(held ?? "") >= ladder.indexOf(scope);

/** On a worker, it must also be within reach, and allow its hub that much. */
export function holds(scope: Scope | "", worker = ""): boolean {
  if (!includes(me.value?.scope, scope)) return false;
  if (!worker) return true;
  const machine = workers.value.get(worker);
  return machine?.reachable === true && includes(machine.allow, scope);
}

export function may(op: Operation, worker = ""): boolean {
  return holds(routes[op].scope, worker);
}
