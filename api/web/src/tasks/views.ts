import { signal } from "@preact/signals";

/** All that shows tasks, which loads on first use. */
export const views = signal<typeof import("./TasksView") | undefined>(undefined);

export const loadViews = async () => void (views.value ??= await import("./TasksView"));
