import { useCallback } from "preact/hooks";
import type { Category } from "../api/schema.gen";
import { type Query, useQuery } from "../api/useQuery";
import { chosen } from "../state/route";
import { topics } from "../state/topics";

/** The filters that all tabs share. deckd refuses a value that someone has made up in the address. */
export const chosenScope = () => ({
  since: chosen("since") || undefined,
  agent: chosen("agent") || undefined,
  model: chosen("model") || undefined,
  category: (chosen("category") || undefined) as Category | undefined,
  project: chosen("project") || undefined,
});

export const isNarrowed = (filter: object) => Object.values(filter).some(Boolean);

/** Loads for some parameters, and again when episodes change. `read` must keep its identity. */
export function useEpisodes<P, T>(read: (params: P, signal: AbortSignal) => Promise<T>, params: P): Query<T> {
  const key = JSON.stringify(params);
  const load = useCallback((_: unknown, signal: AbortSignal) => read(JSON.parse(key) as P, signal), [read, key]);
  return useQuery(load, topics.episodes.value);
}
