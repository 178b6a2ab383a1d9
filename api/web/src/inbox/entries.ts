import { batch, effect, signal, untracked } from "@preact/signals";
import type { Request } from "../api/schema.gen";
import { token } from "../api/token";
import { type Closing, requests } from "../state/board";

/** What a person has typed or ticked. It outlives the card, so changing views loses nothing. */
export interface Draft {
  form?: "reason" | "command";
  reason: string;
  command?: string;
  choices: Record<number, string[]>;
  others: Record<number, string>;
}

/** A request with all that this page knows of answering it. */
export class Entry {
  readonly draft = signal<Draft>({ reason: "", choices: {}, others: {} });
  readonly sending = signal(false);
  readonly failure = signal("");
  /** How it was settled by someone else. */
  readonly outcome = signal("");
  /** The idempotency key of each answer that was tried. */
  readonly keys = new Map<string, string>();
  dismissed = false;

  constructor(readonly brief: Request) {}

  edit(change: Partial<Draft>) {
    this.draft.value = { ...this.draft.value, ...change };
  }

  get typed(): string {
    const { reason, command = "", others } = this.draft.value;
    return [reason, command, ...Object.values(others)].filter(Boolean).join("\n");
  }

  /** A settled request stays until it is dismissed if it has something to tell or text to give back. */
  get lingers(): boolean {
    return this.sending.value || this.failure.value !== "" || this.typed !== "";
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

function describe({ status, by }: Closing): string {
  switch (status) {
    case "answered_at_terminal":
    case "superseded":
      return "Answered at the terminal.";
    case "expired":
      return "Expired. The agent's own dialog decides.";
    case "released":
      return "Released to the agent's own dialog.";
    case "withdrawn":
      return "The agent no longer waits on this.";
    default:
      return `Answered by ${by || "someone else"}.`;
  }
}

effect(() => {
  const { open, closed } = requests.value;
  if (!token.value) known.clear();
  untracked(() =>
    batch(() => {
      for (const [id, brief] of open) if (!known.has(id)) known.set(id, new Entry(brief));
      for (const [id, { outcome }] of known) {
        const closing = closed.get(id);
        if (open.has(id)) outcome.value = "";
        else outcome.value ||= closing ? describe(closing) : "No longer open.";
      }
      sweep();
    }),
  );
});
