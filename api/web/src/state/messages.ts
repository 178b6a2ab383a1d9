import { signal } from "@preact/signals";
import { explain } from "../api/client";

interface Toast {
  text: string;
  warning: boolean;
}

export const toast = signal<Toast | undefined>(undefined);

let timer: number | undefined;

/** Confirms something briefly. It never hides a warning. */
export function say(text: string) {
  if (toast.peek()?.warning) return;
  clearTimeout(timer);
  toast.value = { text, warning: false };
  timer = setTimeout(() => (toast.value = undefined), 3000);
}

/** Shows a problem until it is dismissed. */
export function warn(text: string) {
  clearTimeout(timer);
  toast.value = { text, warning: true };
}

/** Runs a command whose failure needs no more than a message. */
export function attempt(command: Promise<unknown>) {
  command.catch((failure: unknown) => warn(explain(failure)));
}
