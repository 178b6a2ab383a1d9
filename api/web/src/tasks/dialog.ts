import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { token } from "../api/token";
import { viewKey } from "../state/route";

const shown = signal<VNode | undefined>(undefined);

export const openDialog = (dialog: VNode) => void (shown.value = dialog);
export const closeDialog = () => void (shown.value = undefined);

/** A dialog stands apart from its button, which leaves when the task moves on. */
export const TaskDialog = () => shown.value ?? null;

viewKey.subscribe(closeDialog);
token.subscribe(closeDialog);
