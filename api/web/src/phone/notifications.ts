import { computed, effect } from "@preact/signals";
import { call } from "../api/client";
import type { Alert, Inbox } from "../api/schema.gen";
import { token } from "../api/token";
import { noticed } from "../inbox/notices";
import { loaded, requests } from "../state/board";
import { visible } from "../state/clock";
import { checkLink, online } from "../state/connection";
import { registration } from "./install";
import { renewPush } from "./push";

/** Follows a tapped notification, and keeps those on show and the app's badge in step with the inbox. */
export function tendNotifications() {
  if (!("serviceWorker" in navigator)) return;
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<{ open?: string; renew?: true }>) => {
    if (data.renew) void renewPush();
    if (!data.open) return;
    location.hash = data.open;
    checkLink();
  };

  const waiting = computed(() => [...requests.value.open.keys(), ...noticed.value.map(({ id }) => id)].join());
  const news = computed(() => online.value && loaded.value && `${String(visible.value)} ${waiting.value}`);
  effect(() => {
    if (token.value && !news.value) return;
    // A browser may refuse a badge to a page that is not installed.
    if ("setAppBadge" in navigator) navigator.setAppBadge(requests.peek().open.size).catch(() => undefined);
    // A failure leaves them to the next change.
    if (registration.value && "Notification" in window) clearSettled(registration.value).catch(() => undefined);
  });
}

async function clearSettled(worker: ServiceWorkerRegistration) {
  const shown = await worker.getNotifications();
  if (shown.length === 0) return;
  // Asked afresh, since a push can overtake the stream.
  const inbox = token.value ? await call("inbox") : undefined;
  for (const notification of shown)
    if (!inbox || !stillHolds(notification.data as Alert | null, inbox)) notification.close();
}

function stillHolds(alert: Alert | null, { requests, notices }: Inbox): boolean {
  if (alert?.kind === "test") return true;
  if (alert?.request) return requests.some(({ id }) => id === alert.request);
  return [...requests, ...notices].some(({ session }) => !alert?.session || session === alert.session);
}
