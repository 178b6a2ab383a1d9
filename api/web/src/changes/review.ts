import { effect, type Signal, signal } from "@preact/signals";
import { call, newKey } from "../api/client";
import type { Comment, Message, Review } from "../api/schema.gen";
import { token } from "../api/token";
import { mishapOf } from "../send/describe";

const storageKey = "deckd.reviews";

export type Anchor = Omit<Comment, "text">;

/** Each has its own signal, so typing redraws one field and no diff. */
export interface DraftComment {
  anchor: Anchor;
  text: Signal<string>;
}

interface Kept extends Review {
  /** The try whose outcome is unknown. The same review goes under the same key again, so it arrives once. */
  unsure?: { review: string; key: string };
}

/** The quote counts, so a comment never slides onto a line that has taken its number. */
export const sameAnchor = (a: Anchor, b: Anchor) =>
  a.line === b.line && a.path === b.path && a.old === b.old && a.quote === b.quote;

/** The comments that a person is writing on one session's changes. */
export class DraftReview {
  readonly comments: Signal<DraftComment[]>;
  readonly note: Signal<string>;
  unsure: Kept["unsure"];

  constructor({ comments, note = "", unsure }: Kept = { comments: [] }) {
    this.comments = signal(comments.map(({ text, ...anchor }) => ({ anchor, text: signal(text) })));
    this.note = signal(note);
    this.unsure = unsure;
  }

  get written(): DraftComment[] {
    return this.comments.value.filter(({ text }) => text.value.trim());
  }

  get body(): Review {
    return {
      comments: this.written.map(({ anchor, text }) => ({ ...anchor, text: text.value })),
      note: this.note.value,
    };
  }

  add(anchor: Anchor) {
    if (this.comments.value.some((comment) => sameAnchor(comment.anchor, anchor))) return;
    this.comments.value = [...this.comments.value, { anchor, text: signal("") }];
  }

  remove(comment: DraftComment) {
    this.comments.value = this.comments.value.filter((other) => other !== comment);
  }

  /** The comments stay unless the message is queued or delivered. */
  async send(id: string): Promise<Message> {
    const { body } = this;
    const review = JSON.stringify(body);
    if (this.unsure?.review !== review) this.unsure = { review, key: newKey() };
    const message = await call("sendReview", { params: { id }, body, key: this.unsure.key });
    this.unsure = undefined;
    if (!mishapOf(message)) {
      this.comments.value = this.comments.value.filter(
        ({ anchor, text }) =>
          text.value && !body.comments.some((sent) => sameAnchor(sent, anchor) && sent.text === text.value),
      );
      this.note.value = "";
    }
    return message;
  }
}

const stored = JSON.parse(sessionStorage.getItem(storageKey) ?? "[]") as [string, Kept][];
const reviews = new Map(stored.map(([session, kept]) => [session, new DraftReview(kept)]));

export function reviewFor(session: string): DraftReview {
  const review = reviews.get(session) ?? new DraftReview();
  reviews.set(session, review);
  return review;
}

export function moveReview(from: string, to: string) {
  if (reviewFor(to).written.length > 0) return;
  reviews.set(to, reviewFor(from));
  reviews.delete(from);
}

addEventListener("pagehide", () => {
  const kept = Array.from(reviews, ([id, { body, unsure }]): [string, Kept] => [id, { ...body, unsure }]);
  sessionStorage.setItem(storageKey, JSON.stringify(kept.filter(([, { comments }]) => comments.length > 0)));
});

effect(() => {
  if (token.value) return;
  reviews.clear();
  sessionStorage.removeItem(storageKey);
});
