import { effect } from "@preact/signals";
import type { Answer, Request } from "../api/schema.gen";
import { token } from "../api/token";

/** An answer that deckd has not confirmed. It is kept in localStorage, since a phone ends apps without warning. */
export interface UnsentAnswer {
  brief: Request;
  answer: Answer;
  key: string;
  givenAt: number;
  /** It has left this device, so it may have arrived. */
  tried: boolean;
  /** Why it is sent no more. All that is left is to learn whether it arrived. */
  stopped?: "taken back" | "too old";
}

const prefix = "deckd.answer.";

const keptIds = () =>
  Object.keys(localStorage)
    .filter((name) => name.startsWith(prefix))
    .map((name) => name.slice(prefix.length));

export function readUnsent(id: string): UnsentAnswer | undefined {
  return (JSON.parse(localStorage.getItem(prefix + id) ?? "null") as UnsentAnswer | null) ?? undefined;
}

export function writeUnsent(id: string, unsent: UnsentAnswer | undefined) {
  if (unsent) localStorage.setItem(prefix + id, JSON.stringify(unsent));
  else localStorage.removeItem(prefix + id);
}

export const allUnsent = () => keptIds().flatMap((id) => readUnsent(id) ?? []);

effect(() => {
  if (!token.value) for (const id of keptIds()) writeUnsent(id, undefined);
});
