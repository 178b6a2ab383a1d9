import { call } from "../api/client";
import type { ChatList, ListedChat, Operations } from "../api/schema.gen";

type Params = Operations["listChats"]["params"];

export interface Wanted {
  q: string;
  tag: string;
  /** How many conversations to list in all, and of each project that has been unfolded. */
  count: number;
  unfolded: ReadonlyMap<string, number>;
}

export interface Group {
  project: string;
  chats: ListedChat[];
  /** How many more it has; zero under a filter, which lists all that match. */
  hidden: number;
}

export type Listing = Pick<ChatList, "more" | "tags" | "scanning"> & { groups: Group[] };

export const pageSize = 50;
const perProject = 5;
const maxPage = 1000;

/** Starts from the top each time, since a conversation that goes on moves up the list. */
async function newest(params: Params, count: number, signal: AbortSignal, offset = 0): Promise<ChatList> {
  const page = await call("listChats", { params: { ...params, offset, limit: Math.min(count, maxPage) }, signal });
  if (!page.more || count <= maxPage) return page;
  const rest = await newest(params, count - maxPage, signal, offset + maxPage);
  const chats = new Map([...page.chats, ...rest.chats].map((chat) => [chat.id, chat]));
  return { ...rest, chats: [...chats.values()], projects: [...page.projects, ...rest.projects] };
}

export async function loadListing({ q, tag, count, unfolded }: Wanted, signal: AbortSignal): Promise<Listing> {
  const filtered = q !== "" || tag !== "";
  const list = await newest({ q, tag, per_project: filtered ? undefined : perProject }, count, signal);
  const sizes = new Map(list.projects.map(({ name, count }) => [name, count]));
  const groups = [...sizes].map(async ([project, size]) => {
    const asked = unfolded.get(project);
    const { chats } = asked ? await newest({ project }, asked, signal) : list;
    const own = chats.filter((chat) => chat.project === project);
    // An empty project is no filter, so those without one cannot be unfolded.
    return { project, chats: own, hidden: filtered || !project ? 0 : size - own.length };
  });
  return { ...list, groups: await Promise.all(groups) };
}
