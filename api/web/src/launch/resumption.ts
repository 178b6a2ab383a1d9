import { effect, signal } from "@preact/signals";
import { call, newKey, noDeadline, Refusal } from "../api/client";
import { may } from "../state/access";
import { loaded, sessions } from "../state/board";
import { type Whereabouts, workerOf } from "../state/machines";
import { attempt, say, warn } from "../state/messages";
import { openSession } from "../state/route";
import { sentence } from "../text/format";

export const resumable = (of: { agent: string } & Whereabouts) => may("resumeSession", workerOf(of)) && of.agent !== "sim";

const resume = (id: string, key: string) =>
  call("resumeSession", { params: { id }, body: {}, key, signal: noDeadline });

export async function resumeAndOpen(id: string, key: string) {
  openSession((await resume(id, key)).id);
}

/** Sessions that still run in their own terminals, and that this tab resumes once they have ended. */
export const awaitingExit = signal<string[]>([]);

export function stopAwaiting(id: string) {
  awaitingExit.value = awaitingExit.peek().filter((other) => other !== id);
}

/** Brings a running session under deckd: at once where its agent allows that, else after its exit. */
export async function takeOver(id: string, key: string) {
  // Nobody should exit an agent only to learn that deckd cannot start it.
  const { problem } = await call("launchOptions", { machine: workerOf(sessions.peek().get(id)?.peek()) });
  if (problem) {
    warn(sentence(problem));
    return;
  }
  try {
    await resumeAndOpen(id, key);
  } catch (failure) {
    if (!(failure instanceof Refusal && failure.message.includes("still runs"))) throw failure;
    awaitingExit.value = [...awaitingExit.value, id];
  }
}

effect(() => {
  for (const id of awaitingExit.value.filter((id) => !sessions.value.has(id))) {
    stopAwaiting(id);
    if (loaded.peek()) attempt(resume(id, newKey()).then(() => say("Resumed under deckd.")));
  }
});
