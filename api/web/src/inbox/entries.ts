import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Request } from "../api/schema.gen";
import { token } from "../api/token";
import { type Closing, loaded, requests } from "../state/board";
import { type UnsentAnswer, writeUnsent } from "./kept";

/** What a person has typed or ticked. It outlives the card, so changing views loses nothing. */
export interface Draft {
  form?: "reason" | "command";
  reason: string;
  command?: string;
  choices: Record<number, string[]>;
  others: Record<number, string>;
}

const draftsKey = "deckd.replies";

/** What was typed before a reload, which an upgrade of deckd causes unasked. */
const keptDrafts = new Map(JSON.parse(sessionStorage.getItem(draftsKey) ?? "[]") as [string, Draft][]);

/** A request with all that this page knows of answering it. */
export class Entry {
  readonly draft = signal<Draft>({ reason: "", choices: {}, others: {} });
  readonly unsent = signal<UnsentAnswer | undefined>(undefined);
  readonly sending = computed(() => this.unsent.value !== undefined && !this.unsent.value.stopped);
  /** The unsent answer takes long enough to be worth showing. */
  readonly delayed = signal(false);
  readonly failure = signal("");
  /** How it was settled by someone else. */
  readonly outcome = signal("");
  /** The idempotency key of each answer that was tried. */
  readonly keys = new Map<string, string>();
  dismissed = false;

  constructor(readonly brief: Request) {
    this.edit(keptDrafts.get(brief.id) ?? {});
  }

  keep(unsent: UnsentAnswer | undefined) {
    writeUnsent(this.brief.id, unsent);
    if (unsent) this.keys.set(JSON.stringify(unsent.answer), unsent.key);
    this.unsent.value = unsent;
    if (!unsent) sweep();
  }

  edit(change: Partial<Draft>) {
    this.draft.value = { ...this.draft.value, ...change };
  }

  get typed(): string {
    const { reason, command = "", others } = this.draft.value;
    return [reason, command, ...Object.values(others)].filter(Boolean).join("\n");
  }

  /** A settled request stays until it is dismissed if it has something to tell or text to give back. */
  get lingers(): boolean {
    return this.unsent.value !== undefined || this.failure.value !== "" || this.typed !== "";
  }
}

const known = new Map<string, Entry>();

/** Requests in the order of their arrival, so a new one never pushes an older one down. */
export const entries = signal<Entry[]>([]);

const calm = 2000;
let busyUntil = 0;
let timer: number | undefined;

/** Says that a person is aiming at the inbox. Settled requests keep their place until that is over. */
export function holdStill() {
  busyUntil = performance.now() + calm;
}

/** Brings back a request whose answer an earlier visit left unsent. */
export function entryFor(unsent: UnsentAnswer): Entry {
  const entry = new Entry(unsent.brief);
  entry.keep(unsent);
  known.set(unsent.brief.id, entry);
  sweep();
  return entry;
}

export function dismiss(entry: Entry) {
  entry.dismissed = true;
  sweep();
}

function sweep() {
  const busy = busyUntil - performance.now();
  for (const [id, entry] of known) {
    const open = requests.value.open.has(id);
    if (!open && (entry.dismissed || (busy <= 0 && !entry.lingers))) known.delete(id);
  }
  entries.value = [...known.values()].filter((entry) => !entry.dismissed);
  clearTimeout(timer);
  if (busy > 0) timer = setTimeout(sweep, busy);
}

const deeds = { allow: "Allowed", deny: "Denied", release: "Released" };

export function describe({ status, by, answer, headless }: Closing & Pick<Request, "answer" | "headless">): string {
  switch (status) {
    case "answered_at_terminal":
    case "superseded":
      return "Answered at the terminal.";
    case "expired":
      return headless ? "Expired with no answer." : "Expired. The agent's own dialog decides.";
    case "released":
      return headless ? "Released with no answer." : "Released to the agent's own dialog.";
    case "withdrawn":
      return "The agent no longer waits on this.";
    default:
      return `${answer && !answer.answers ? deeds[answer.decision] : "Answered"} by ${by || "someone else"}.`;
  }
}

addEventListener("pagehide", () => {
  const drafts = [...known].map(([id, { draft }]) => [id, draft.value]);
  sessionStorage.setItem(draftsKey, JSON.stringify(token.value ? [...keptDrafts, ...drafts] : []));
});

effect(() => {
  const { open, closed } = requests.value;
  if (!token.value) known.clear();
  untracked(() =>
    batch(() => {
      for (const [id, brief] of open) if (!known.has(id)) known.set(id, new Entry(brief));
      for (const [id, { outcome, brief }] of known) {
        const closing = closed.get(id);
        if (open.has(id)) outcome.value = "";
        else outcome.value ||= closing ? describe({ ...closing, headless: brief.headless }) : "No longer open.";
      }
      if (loaded.value) keptDrafts.clear();
      sweep();
    }),
  );
});
