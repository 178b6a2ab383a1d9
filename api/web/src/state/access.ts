import { signal } from "@preact/signals";
import type { Operation } from "../api/client";
import { type Principal, routes, type Scope } from "../api/schema.gen";

/** Who this browser is; unknown until deckd has said. */
export const me = signal<Principal | undefined>(undefined);

const ladder: string[] = ["view", "answer", "act", "admin"];

export function holds(scope: Scope | ""): boolean {
  return ladder.indexOf(me.value?.scope ?? "") >= ladder.indexOf(scope);
}

export function may(op: Operation): boolean {
  return holds(routes[op].scope);
}
