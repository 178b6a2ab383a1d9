import { effect, signal } from "@preact/signals";
import { call } from "../api/client";
import type { Hit } from "../api/schema.gen";
import { token } from "../api/token";

export interface Search {
  q: string;
  agent: string;
  project: string;
}

export interface Results extends Search {
  hits: Hit[];
  more: boolean;
}

export const pageSize = 20;
const maxPage = 1000;

/** The last results and their address, so that the way back from a conversation finds them in place. */
export const lastSearch = signal<{ results: Results; link: string } | undefined>(undefined);

effect(() => {
  if (!token.value) lastSearch.value = undefined;
});

/** Starts from the top each time, since a conversation that goes on moves up the list. */
export async function search(params: Search, count: number, signal: AbortSignal): Promise<Results> {
  const hits = new Map<string, Hit>();
  for (let offset = 0; offset <= count; offset += maxPage) {
    const limit = Math.min(count + 1 - offset, maxPage);
    const page = await call("searchHistory", { params: { ...params, offset, limit }, signal });
    for (const hit of page) hits.set(hit.id, hit);
    if (page.length < limit) break;
  }
  return { ...params, hits: [...hits.values()].slice(0, count), more: hits.size > count };
}
