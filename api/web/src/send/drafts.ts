import { effect, signal } from "@preact/signals";
import { call, explain, newKey, Refusal } from "../api/client";
import type { Message } from "../api/schema.gen";
import { token } from "../api/token";
import { mishapOf } from "./describe";

const storageKey = "deckd.drafts";

interface Kept {
  text: string;
  /** The try whose outcome is unknown. The same text goes under the same key again, so it arrives once. */
  unsure?: { text: string; key: string };
}

/** What a person is writing to one session. It outlives the composer, so changing views loses nothing. */
export class Draft {
  readonly text = signal("");
  readonly sending = signal(false);
  readonly failure = signal("");
  unsure: Kept["unsure"];

  constructor(
    readonly session: string,
    kept?: Kept,
  ) {
    this.text.value = kept?.text ?? "";
    this.unsure = kept?.unsure;
  }

  /** Resolves to the message once deckd has taken it. Otherwise the text stays. */
  async send(steer: boolean): Promise<Message | undefined> {
    const text = this.text.value;
    if (this.sending.value || !text.trim()) return undefined;
    if (this.unsure?.text !== text) this.unsure = { text, key: newKey() };
    this.sending.value = true;
    this.failure.value = "";
    try {
      const body = { text, steer };
      const message = await call("sendMessage", { params: { id: this.session }, body, key: this.unsure.key });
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

addEventListener("pagehide", () => {
  const written = [...drafts.values()].filter(({ text }) => text.value);
  const kept = written.map(({ session, text, unsure }): [string, Kept] => [session, { text: text.value, unsure }]);
  sessionStorage.setItem(storageKey, JSON.stringify(kept));
});

effect(() => {
  if (token.value) return;
  drafts.clear();
  sessionStorage.removeItem(storageKey);
});
