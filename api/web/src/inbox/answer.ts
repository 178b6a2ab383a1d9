import { batch } from "@preact/signals";
import { call, explain, newKey, Refusal } from "../api/client";
import type { Answer, Request } from "../api/schema.gen";
import { checkLink, online } from "../state/connection";
import { say, warn } from "../state/messages";
import { dismiss, type Entry, entryFor } from "./entries";
import { allUnsent, readUnsent, type UnsentAnswer } from "./kept";

/** Any later, and a person no longer expects an answer to take effect. */
export const shelfMinutes = 2;
const noticeable = 1000;
const firstPause = 300;
const longestPause = 3000;
const checkAfter = [500, 2000, 5000, 15_000];

const confirmations = { allow: "Allowed", deny: "Denied", release: "Released to the terminal" };

const sleep = (millis: number) => new Promise((resolve) => setTimeout(resolve, millis));

/** The same answer always travels under the same key, so a repeat gets the first outcome. */
export function answer(entry: Entry, body: Answer) {
  if (entry.sending.value) return;
  const key = entry.keys.get(JSON.stringify(body)) ?? newKey();
  entry.failure.value = "";
  const tried = entry.unsent.value?.tried ?? false;
  entry.keep({ brief: entry.brief, answer: body, key, givenAt: Date.now(), tried });
  if (!online.value) checkLink();
  void pursue(entry);
}

export function takeBack(entry: Entry) {
  const unsent = readUnsent(entry.brief.id);
  if (unsent?.tried) entry.keep({ ...unsent, stopped: "taken back" });
  else entry.keep(undefined);
  if (unsent && !unsent.tried) say("Taken back. Nothing was sent.");
}

/** Takes up the answers that an earlier visit left. */
export function resumeAnswers() {
  for (const unsent of allUnsent()) void pursue(entryFor(unsent));
}

const pursued = new WeakSet<Entry>();

/** Goes on until deckd has said what became of the entry's answer. */
async function pursue(entry: Entry) {
  if (pursued.has(entry)) return;
  pursued.add(entry);
  const slow = setTimeout(() => (entry.delayed.value = true), noticeable);
  for (let pause = firstPause; ; pause = Math.min(pause * 2, longestPause)) {
    const unsent = refresh(entry);
    if (!unsent) break;
    if (online.value && (await attempt(entry, unsent))) continue;
    entry.delayed.value = true;
    await rest(pause);
  }
  clearTimeout(slow);
  entry.delayed.value = false;
  pursued.delete(entry);
}

/** Reads the answer again, since another tab may have sent it or taken it back, and stops one that is too old. */
function refresh(entry: Entry): UnsentAnswer | undefined {
  const unsent = readUnsent(entry.brief.id);
  // By the wall clock, since timers stand still while a phone sleeps.
  if (unsent && !unsent.stopped && Math.abs(Date.now() - unsent.givenAt) > shelfMinutes * 60_000)
    unsent.stopped = "too old";
  entry.keep(unsent);
  return unsent;
}

/** Ends early when the link returns. */
function rest(millis: number) {
  return new Promise<void>((resolve) => {
    const wasOnline = online.value;
    const unsubscribe = online.subscribe((isOnline) => isOnline && !wasOnline && end());
    const timer = setTimeout(end, millis);
    function end() {
      unsubscribe();
      clearTimeout(timer);
      resolve();
    }
  });
}

/** Sends the answer, or only asks after one that was stopped. Returns whether deckd replied. */
async function attempt(entry: Entry, unsent: UnsentAnswer): Promise<boolean> {
  const { answer: body, key, stopped } = unsent;
  const params = { id: entry.brief.id };
  // The person may give another answer while this call is out.
  const conclude = (failure: string) => {
    const current = readUnsent(params.id);
    if (current && current.givenAt !== unsent.givenAt) return;
    batch(() => {
      entry.failure.value = failure;
      entry.keep(undefined);
    });
  };
  try {
    if (!stopped) entry.keep({ ...unsent, tried: true });
    const request = await (stopped ? call("getRequest", { params }) : call("answerRequest", { params, body, key }));
    if (!stopped || [...entry.keys.values()].includes(request.key ?? "")) {
      arrived(entry, request, request.answer ?? body);
    } else if (stopped === "too old") {
      conclude(`Your answer was not sent: deckd was out of reach for over ${shelfMinutes} minutes.`);
    } else {
      conclude("");
      say("Taken back. It had not arrived.");
    }
    return true;
  } catch (failure) {
    if (failure instanceof Refusal && failure.code !== "unavailable") {
      conclude(explain(failure));
      return true;
    }
    if (!(failure instanceof Refusal)) checkLink();
    return false;
  }
}

function arrived(entry: Entry, request: Request, given: Answer) {
  const late = entry.unsent.value?.stopped === "taken back" || entry.unsent.value?.key !== request.key;
  const done = `${given.answers ? "Answered" : confirmations[given.decision]}: ${entry.brief.summary}`;
  batch(() => {
    entry.keep(undefined);
    dismiss(entry);
  });
  if (late && request.key) warn(`Your answer had arrived before you took it back. ${done}`);
  else say(done);
  void reportIfUndelivered(request);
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
