import { batch, computed, signal } from "@preact/signals";

export type Route =
  | { view: "board" | "alerts" | "rules" | "digest" | "usage" | "history" | "system" | "machines" }
  | { view: "devices" | "panel" }
  | { view: "session" | "changes"; id: string; first: string }
  | { view: "conversation" | "request"; id: string }
  | { view: "chat"; id?: string }
  | { view: "tasks"; tab: TasksTab }
  | { view: "task"; id: string }
  | { view: "eval"; tab: EvalTab }
  | { view: "episode"; id: string };

export const tasksTabs = ["board", "crons", "memory", "events"] as const;
export type TasksTab = (typeof tasksTabs)[number];

export const evalTabs = ["scorecard", "episodes", "health", "rubrics", "agreement"] as const;
export type EvalTab = (typeof evalTabs)[number];

export const boardLink = "#/";
export const alertsLink = "#/alerts";
export const rulesLink = "#/rules";
export const digestLink = "#/digest";
export const usageLink = "#/usage";
export const historyLink = "#/history";
export const systemLink = "#/system";
export const machinesLink = "#/machines";
export const devicesLink = "#/devices";
export const panelLink = "#/panel";
export const tasksLink = "#/tasks";

export const taskLink = (id: string) =>
  `${tasksLink}/${id.replace(/@(.*)/s, (_, worker: string) => `?machine=${encodeURIComponent(worker)}`)}`;

export const tabLink = (tab: TasksTab) => (tab === "board" ? tasksLink : `${tasksLink}/${tab}`);

/** Choices that are empty are left out. */
export function evalLink(tab: EvalTab = "scorecard", choices: Record<string, string | undefined> = {}): string {
  const query = new URLSearchParams(
    Object.entries(choices).filter((choice): choice is [string, string] => !!choice[1]),
  );
  return `#/eval${tab === "scorecard" ? "" : `/${tab}`}${query.size ? `?${query.toString()}` : ""}`;
}

export const episodeLink = (id: string) => `#/eval/${id}`;

/** Session ids hold only characters that are safe in a URL. */
export const sessionLink = (id: string) => `#/session/${id}`;

export const changesLink = (id: string) => `${sessionLink(id)}/changes`;

export const newChatLink = "#/chat";

export const chatLink = (id: string) => `${newChatLink}/${id}`;

/** Where a session is best read and answered. */
export const homeLink = ({ id, origin }: { id: string; origin?: string }) =>
  origin === "chat" ? chatLink(id) : sessionLink(id);

export function openSession(id: string) {
  location.hash = sessionLink(id);
}

export const conversationLink = (id: string, place: [string, string][] = []) =>
  `#/conversation?${new URLSearchParams([["id", id], ...place]).toString()}`;

const path = () => location.hash.replace(/\?.*/s, "");
const query = () => new URLSearchParams(location.hash.slice(path().length));

function parse(): Route {
  const [, session, changes] = /^#\/session\/(\w[\w.:-]*)(\/changes)?$/.exec(path()) ?? [];
  if (session) return { view: changes ? "changes" : "session", id: session, first: session };
  const [, request] = /^#\/request\/(\w[\w.:-]*)$/.exec(path()) ?? [];
  if (request) return { view: "request", id: request };
  const chat = /^#\/chat(?:\/(\w[\w.:-]*))?$/.exec(path());
  if (chat) return { view: "chat", id: chat[1] };
  const [, task] = /^#\/tasks\/(\d+)$/.exec(path()) ?? [];
  if (task) return { view: "task", id: [task, query().get("machine")].filter(Boolean).join("@") };
  const tab = tasksTabs.find((tab) => path() === tabLink(tab));
  if (tab) return { view: "tasks", tab };
  const evalTab = evalTabs.find((tab) => path() === evalLink(tab));
  if (evalTab) return { view: "eval", tab: evalTab };
  const [, episode] = /^#\/eval\/(\w[\w.:-]*)$/.exec(path()) ?? [];
  if (episode) return { view: "episode", id: episode };
  const id = query().get("id");
  if (id && path() === "#/conversation") return { view: "conversation", id };
  const views = ["alerts", "rules", "digest", "usage", "history", "system", "machines", "devices", "panel"] as const;
  return { view: views.find((view) => path() === `#/${view}`) ?? "board" };
}

export const route = signal(parse());

/** Changes with the view, but not when a view follows its terminal to another session. */
export const viewKey = computed(() => {
  const shown = route.value;
  return `${shown.view} ${"first" in shown ? shown.first : location.hash}`;
});

/** Lets the open view go on with another session, keeping its terminal, its focus and its place in the history. */
export function followSession(from: string, to: string) {
  const shown = route.peek();
  if (!("first" in shown) || shown.id !== from) return;
  history.replaceState(null, "", location.hash.replace(sessionLink(from), sessionLink(to)));
  route.value = { ...shown, id: to };
}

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
