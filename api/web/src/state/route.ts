import { batch, signal } from "@preact/signals";

export type Route =
  { view: "board" | "usage" | "history" | "system" } | { view: "session" | "conversation"; id: string };

export const boardLink = "#/";
export const usageLink = "#/usage";
export const historyLink = "#/history";
export const systemLink = "#/system";

/** Session ids hold only characters that are safe in a URL. */
export const sessionLink = (id: string) => `#/session/${id}`;

export const conversationLink = (id: string, place: [string, string][] = []) =>
  `#/conversation?${new URLSearchParams([["id", id], ...place]).toString()}`;

const path = () => location.hash.replace(/\?.*/s, "");
const query = () => new URLSearchParams(location.hash.slice(path().length));

function parse(): Route {
  const session = /^#\/session\/(\w[\w.:-]*)$/.exec(path())?.[1];
  if (session) return { view: "session", id: session };
  const id = query().get("id");
  if (id && path() === "#/conversation") return { view: "conversation", id };
  const views = ["usage", "history", "system"] as const;
  return { view: views.find((view) => path() === `#/${view}`) ?? "board" };
}

export const route = signal(parse());

/** A view's choices. They stand in its address, so a reload, a bookmark and the way back keep them. */
export const choices = signal(query());

export const chosen = (name: string) => choices.value.get(name) ?? "";

/** A choice among some values, the first by default. */
export function chosenOf<T extends string>(name: string, values: readonly [T, ...T[]]): T {
  return values.find((value) => value === chosen(name)) ?? values[0];
}

/** Changes a choice without a step in the browser's history. */
export function choose(name: string, value: string) {
  const next = query();
  if (value) next.set(name, value);
  else next.delete(name);
  history.replaceState(null, "", next.size ? `${path()}?${next.toString()}` : path());
  choices.value = next;
}

addEventListener("hashchange", () =>
  batch(() => {
    route.value = parse();
    choices.value = query();
  }),
);
