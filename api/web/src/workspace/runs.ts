import { effect, signal } from "@preact/signals";
import { call, explain, Refusal } from "../api/client";
import type { Run } from "../api/schema.gen";
import { token } from "../api/token";

const storageKey = "deckd.runs";
const kept = 5;
const pause = 150;
const retryAfter = 1000;
/** deckd answers within 25 s. */
const patience = 35_000;

/** The runs that this tab has started. They outlast a reload, which a macro that restarts deckd may cause. */
export const runs = signal(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]") as Run[]);

effect(() => sessionStorage.setItem(storageKey, JSON.stringify(runs.value)));
effect(() => {
  if (!token.value) runs.value = [];
});

const shown = (id: string) => runs.peek().find((run) => run.id === id);

function update(id: string, change: (run: Run) => Run) {
  runs.value = runs.peek().map((run) => (run.id === id ? change(run) : run));
}

async function follow(id: string) {
  for (let run = shown(id); run?.state === "running"; run = shown(id)) {
    let wait = pause;
    try {
      const news = await call("getRun", { params: { id, after: run.version }, signal: AbortSignal.timeout(patience) });
      update(id, () => news);
    } catch (failure) {
      wait = retryAfter;
      if (failure instanceof Refusal && failure.code !== "unavailable")
        update(id, (last) => ({ ...last, state: "stopped", note: explain(failure).slice(0, -1) }));
    }
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

/** Gives a run a card, in place of the last one of the same command. */
export function show(run: Run) {
  if (shown(run.id)) return;
  const stays = (other: Run, i: number, { length }: Run[]) =>
    other.state === "running" || (i > length - kept && (other.label !== run.label || other.dir !== run.dir));
  runs.value = [...runs.peek().filter(stays), run];
  void follow(run.id);
}

export function dismiss(id: string) {
  runs.value = runs.peek().filter((run) => run.id !== id);
}

for (const { id } of runs.peek()) void follow(id);
