import type { Session } from "../api/schema.gen";

export type Place = Pick<Session, "id" | "pin" | "seated_at" | "started_at">;

export const placeFields = ["pin", "seated_at", "started_at"] as const;

/** A Date keeps milliseconds, and deckd compares nanoseconds. */
function keyOf({ id, pin, seated_at, started_at }: Place) {
  const at = seated_at || started_at;
  const fraction = /\.\d+/.exec(at)?.[0] ?? "";
  return { id, pin: pin ?? 0, second: Date.parse(at.replace(fraction, "")), fraction: Number(fraction) };
}

/** Sorts as deck.CompareSessions does. */
export function inBoardOrder<T>(items: Iterable<T>, placeOf: (item: T) => Place): T[] {
  return Array.from(items, (item) => ({ item, ...keyOf(placeOf(item)) }))
    .sort((a, b) => a.pin - b.pin || a.second - b.second || a.fraction - b.fraction || (a.id < b.id ? -1 : 1))
    .map(({ item }) => item);
}
