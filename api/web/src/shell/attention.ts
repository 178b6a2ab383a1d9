import { computed, effect, signal } from "@preact/signals";
import type { Request } from "../api/schema.gen";
import { stillUrl } from "../critter/sprites";
import { inboxCount, noticed, noticeOf } from "../inbox/notices";
import { nameOf } from "../sessions/describe";
import { requests, sessions } from "../state/board";
import { link } from "../state/connection";
import { neededTasks } from "../tasks/needs";

/** What a screen reader is told of arrivals in the inbox. */
export const announcement = signal("");

const news = {
  done: "finished",
  error: "failed",
  waiting: "waits in its terminal",
  budget: "has a budget alert",
  watchdog: "may be stuck",
};

function asks({ session, danger, summary }: Request): string {
  const asker = sessions.peek().get(session)?.peek();
  return `${asker ? nameOf(asker) : "A session"} asks${danger ? " for something dangerous" : ""}: ${summary}`;
}

/** Keeps the tab's title and icon, and the live region, in step with the inbox. */
export function callForAttention() {
  effect(() => {
    const count = inboxCount.value;
    document.title = link.value === "offline" ? "(offline) deckd" : count ? `(${count}) deckd` : "deckd";
  });

  const icon = computed(() => stillUrl(requests.value.open.size ? "waiting" : inboxCount.value ? "done" : "plain"));
  effect(() => document.getElementById("icon")?.setAttribute("href", icon.value));

  let told = new Map<string, string>();
  effect(() => {
    const items = new Map<string, string>();
    for (const [id, request] of requests.value.open) items.set(id, told.get(id) ?? asks(request));
    for (const session of noticed.value)
      items.set(session.id + session.since, `${nameOf(session)} ${news[noticeOf(session) ?? "done"]}`);
    for (const { id, needs = "" } of neededTasks.value) items.set(`task ${id} ${needs}`, `Task ${id}: ${needs}`);
    const fresh = [...items].filter(([id]) => !told.has(id)).map(([, text]) => text);
    told = items;
    if (fresh.length > 0)
      announcement.value = fresh.length > 2 ? `${fresh.length} new items in the inbox` : fresh.join(". ");
    else if (items.size === 0) announcement.value = "";
  });
}
