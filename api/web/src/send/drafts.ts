import { effect, signal } from "@preact/signals";
import { explain, newKey, Refusal } from "../api/client";
import type { Message } from "../api/schema.gen";
import { token } from "../api/token";
import { mishapOf } from "./describe";

const storageKey = "deckd.drafts";

/** A message that deckd has yet to deliver. It keeps only the start of one that is settled. */
export type Queued = Pick<Message, "id" | "at" | "images"> & { text: string };

interface Kept {
  text: string;
  /** The try whose outcome is unknown. The same text goes under the same key again, so it arrives once. */
  unsure?: { text: string; images?: string[]; key: string };
  queued?: Queued[];
}

/** What a person is writing to one session. It outlives the composer, so changing views loses nothing. */
export class Draft {
  readonly text = signal("");
  readonly sending = signal(false);
  readonly failure = signal("");
  /** What this tab has sent from a chat, and gets back if it never arrives. */
  readonly queued = signal<Queued[]>([]);
  unsure: Kept["unsure"];

  constructor(
    readonly session: string,
    kept?: Kept,
  ) {
    this.text.value = kept?.text ?? "";
    this.unsure = kept?.unsure;
    this.queued.value = kept?.queued ?? [];
  }

  /** Puts texts before what has been typed since. */
  restore(...texts: string[]) {
    this.text.value = [...texts, this.text.peek()].filter(Boolean).join("\n\n");
  }

  /** Resolves to the message once deckd has taken it. Otherwise the text stays. */
  async send(
    post: (text: string, key: string) => Promise<Message>,
    images: string[] = [],
  ): Promise<Message | undefined> {
    const text = this.text.value;
    if (this.sending.value || (!text.trim() && images.length === 0)) return undefined;
    if (this.unsure?.text !== text || (this.unsure.images ?? []).join() !== images.join())
      this.unsure = { text, images, key: newKey() };
    this.sending.value = true;
    this.failure.value = "";
    try {
      const message = await post(text, this.unsure.key);
      this.unsure = undefined;
      this.failure.value = mishapOf(message);
      if (this.failure.value) return undefined;
      // What was typed meanwhile is the start of the next message.
      if (this.text.value.startsWith(text)) this.text.value = this.text.value.slice(text.length);
      return message;
    } catch (failure) {
      this.failure.value =
        failure instanceof Refusal
          ? explain(failure)
          : "deckd did not confirm your message. Sending it again is safe: it counts once.";
      return undefined;
    } finally {
      this.sending.value = false;
    }
  }
}

const stored = JSON.parse(sessionStorage.getItem(storageKey) ?? "[]") as [string, Kept][];
const drafts = new Map(stored.map(([session, kept]) => [session, new Draft(session, kept)]));

export function draftFor(session: string): Draft {
  const draft = drafts.get(session) ?? new Draft(session);
  drafts.set(session, draft);
  return draft;
}

export function moveDraft(from: string, to: string) {
  const [before, after] = [draftFor(from), draftFor(to)];
  // One that may have arrived must stay with its key.
  if (before.unsure || after.text.value) return;
  [after.text.value, before.text.value] = [before.text.value, ""];
}

function keep() {
  const kept = [...drafts.values()].flatMap(({ session, text, unsure, queued }): [string, Kept][] =>
    text.value || unsure || queued.value.length > 0
      ? [[session, { text: text.value, unsure, queued: queued.value }]]
      : [],
  );
  sessionStorage.setItem(storageKey, JSON.stringify(kept));
}

addEventListener("pagehide", keep);
// A phone ends a hidden tab without a word.
document.addEventListener("visibilitychange", keep);

effect(() => {
  if (token.value) return;
  drafts.clear();
  sessionStorage.removeItem(storageKey);
});
