import { batch } from "@preact/signals";
import { call, newKey } from "../api/client";
import type { Chat, Message } from "../api/schema.gen";
import { attachmentsFor } from "../media/attachments";
import { mishapOf, pending } from "../send/describe";
import { draftFor, type Queued } from "../send/drafts";
import { patience } from "./conversation";

/** deck.TurnStopped */
const turnStopped = "the turn was stopped";

const wasStopped = ({ status, reason }: Message) => status === "cancelled" && reason === turnStopped;

/** Sends a chat's draft with its images. Both stay unless deckd takes them. */
export async function sendDraft(id: string, steer = false) {
  const [draft, attachments] = [draftFor(id), attachmentsFor(id)];
  const [text, images] = [draft.text.value, attachments.images.value];
  const post = (text: string, key: string) =>
    call("sendChat", { params: { id }, body: { text, images, steer }, key, signal: patience() });
  const message = await draft.send(post, images);
  if (!message) return;
  attachments.sent(images);
  if (wasStopped(message)) giveBack(id, [{ text, images }]);
  else if (pending(message))
    draft.queued.value = [...draft.queued.value, { id: message.id, at: message.at, text, images }];
}

function giveBack(id: string, messages: Pick<Message, "text" | "images">[]) {
  draftFor(id).restore(...messages.map(({ text = "" }) => text));
  attachmentsFor(id).restore(messages.flatMap(({ images = [] }) => images));
}

/** A session lets go only of messages that arrived or were removed. A later one shows that this is not still to come. */
function isSettled({ id, at = "" }: Queued, messages: Message[]): boolean {
  const known = messages.find((message) => message.id === id);
  return known ? !pending(known) : messages.some((message) => Date.parse(message.at ?? "") > Date.parse(at));
}

/** Puts this tab's messages that were stopped or failed back into its composer, and forgets those that are settled. */
export function takeBackLost({ id, messages }: Chat) {
  const draft = draftFor(id);
  const settled = draft.queued.peek().filter((sent) => isSettled(sent, messages));
  if (settled.length === 0) return;
  const lost = settled.flatMap((sent) => {
    const fate = messages.find((message) => message.id === sent.id);
    return fate && (wasStopped(fate) || mishapOf(fate)) ? { ...fate, ...sent } : [];
  });
  batch(() => {
    draft.queued.value = draft.queued.peek().filter((sent) => !settled.includes(sent));
    draft.failure.value = lost.map(mishapOf).find(Boolean) ?? draft.failure.peek();
    giveBack(id, lost);
  });
}

export const cancel = (id: string, message: Message) =>
  call("cancelMessage", { params: { id, message: message.id }, key: newKey() });

/** Takes a queued message into this tab's composer, whoever sent it. */
export async function edit(id: string, message: Message) {
  // After a stop it goes back to its sender.
  if (!wasStopped(await cancel(id, message))) giveBack(id, [message]);
}
