import type { Alert } from "../../api/schema.gen";

declare const self: ServiceWorkerGlobalScope;

/** What the worker asks of an open page, which alone has the token. */
type Errand = { open: string } | { renew: true };

const icon = "/icons/192.png";
const badge = "/icons/badge.png";

export function showPushes() {
  self.addEventListener("push", (event) => event.waitUntil(show(event.data)));
  self.addEventListener("notificationclick", (event) => {
    event.notification.close();
    event.waitUntil(open((event.notification.data as Alert | null)?.link ?? "#/"));
  });
  self.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renew()));
}

/** Every push shows something: a browser ends a subscription whose pushes stay unseen. */
async function show(data: PushMessageData | null) {
  const alert = read(data);
  if (!alert) return self.registration.showNotification("deckd", { body: "Open it to see what is new.", icon, badge });
  const { title, body, tag, silent, requests } = alert;
  // Without renotify, a notification that replaces another makes no sound.
  const options = { body, tag, silent, renotify: true, icon, badge, data: alert };
  await self.registration.showNotification(title, options);
  if ("setAppBadge" in navigator) await navigator.setAppBadge(requests).catch(() => undefined);
  if (requests > 0) return;
  for (const shown of await self.registration.getNotifications())
    if (shown.tag !== tag && (shown.data as Alert | null)?.request) shown.close();
}

function read(data: PushMessageData | null): Alert | undefined {
  try {
    const alert = data?.json() as Alert | undefined;
    return alert?.title && alert.tag ? alert : undefined;
  } catch {
    return undefined;
  }
}

/** The most recently focused comes first. */
async function pages() {
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  return windows.filter(({ url }) => new URL(url).pathname === "/");
}

async function open(link: string) {
  const fragment = link.startsWith("#/") ? link : "#/";
  const [page] = await pages();
  page?.postMessage({ open: fragment } satisfies Errand);
  const focused = await page?.focus().catch(() => undefined);
  if (!focused) await self.clients.openWindow(`/${fragment}`);
}

async function renew() {
  const [page] = await pages();
  page?.postMessage({ renew: true } satisfies Errand);
  if (page?.visibilityState === "visible") return;
  const body = "Your browser has changed this device's subscription. Open deckd to renew it.";
  await self.registration.showNotification("Keep deckd's notifications on", { body, tag: "renew", icon, badge });
}
