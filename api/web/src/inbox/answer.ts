import { call, explain, newKey, Refusal } from "../api/client";
import type { Answer, Request } from "../api/schema.gen";
import { say, warn } from "../state/messages";
import { dismiss, type Entry } from "./entries";

const resendAfter = [300, 1000, 2000];
const checkAfter = [500, 2000, 5000, 15_000];

const confirmations = { allow: "Allowed", deny: "Denied", release: "Released to the terminal" };

const sleep = (millis: number) => new Promise((resolve) => setTimeout(resolve, millis));

export async function answer(entry: Entry, body: Answer) {
  if (entry.sending.value) return;
  entry.sending.value = true;
  entry.failure.value = "";
  try {
    const sent = await deliver(entry, body);
    dismiss(entry);
    say(`${body.answers ? "Answered" : confirmations[body.decision]}: ${entry.brief.summary}`);
    void reportIfUndelivered(sent);
  } catch (failure) {
    entry.failure.value =
      failure instanceof Refusal
        ? explain(failure)
        : "deckd did not confirm your answer. Sending it again is safe: it counts once.";
  } finally {
    entry.sending.value = false;
  }
}

/** The same answer always travels under the same key, so a repeat gets the first outcome. */
async function deliver(entry: Entry, body: Answer): Promise<Request> {
  const identity = JSON.stringify(body);
  const key = entry.keys.get(identity) ?? newKey();
  entry.keys.set(identity, key);
  for (let tries = 0; ; tries++) {
    try {
      return await call("answerRequest", { params: { id: entry.brief.id }, body, key });
    } catch (failure) {
      const pause = resendAfter[tries];
      if (pause === undefined || (failure instanceof Refusal && failure.code !== "unavailable")) throw failure;
      await sleep(pause);
    }
  }
}

/** The stream is silent on what became of a sent answer. */
async function reportIfUndelivered(sent: Request) {
  let request = sent;
  for (const pause of checkAfter) {
    if (request.status !== "sent") break;
    await sleep(pause);
    request = await call("getRequest", { params: { id: sent.id } }).catch(() => request);
  }
  const subject = sent.summary.slice(0, 80);
  if (request.status === "superseded") warn(`The terminal answered first, so your answer had no effect: ${subject}`);
  if (request.status === "unconfirmed") warn(`The agent did not confirm your answer. Check its terminal: ${subject}`);
}
