import { effect, signal, untracked } from "@preact/signals";
import { BrowserRefusal, call } from "../api/client";
import { token } from "../api/token";
import { me } from "../state/access";
import { online } from "../state/connection";
import { warn } from "../state/messages";
import { registration } from "./install";

const storageKey = "deckd.push";

/** The device and the endpoint that deckd was last given. It is set only while the person wants notifications. */
export const subscribed = signal(localStorage.getItem(storageKey));

export const hasPush = "PushManager" in window && "Notification" in window;

function remember(value: string | null) {
  if (value) localStorage.setItem(storageKey, value);
  else localStorage.removeItem(storageKey);
  subscribed.value = value;
}

const identityOf = ({ endpoint }: PushSubscription) => `${me.peek()?.device ?? ""} ${endpoint}`;

/** Must be called from a tap, and asks before anything else: Safari lets nothing come in between. */
export async function turnPushOn(worker: ServiceWorkerRegistration) {
  if ((await Notification.requestPermission()) !== "granted")
    throw new BrowserRefusal("The browser did not allow notifications. Allow them in its settings for this site.");
  await subscribe(worker);
}

export async function turnPushOff() {
  await call("unsubscribePush");
  await forget();
}

async function forget() {
  remember(null);
  await (await registration.peek()?.pushManager.getSubscription())?.unsubscribe();
}

/** Always a new subscription: the old one may be dead, or made for another key. */
async function subscribe({ pushManager }: ServiceWorkerRegistration) {
  const { key } = await call("pushKey");
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: key })
    .catch((failure: unknown) => {
      throw new BrowserRefusal(`The browser's push service gave no subscription (${String(failure)}).`);
    });
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  await call("subscribePush", { body: { endpoint: subscription.endpoint, keys: { p256dh, auth } } });
  remember(identityOf(subscription));
}

/** Replaces a subscription that has changed, and tells of one that has ended. One tab does so at a time. */
export async function renewPush() {
  const worker = registration.peek();
  if (!worker || !hasPush) return;
  try {
    await navigator.locks.request(storageKey, async () => {
      if (!(subscribed.value = localStorage.getItem(storageKey))) return;
      if (Notification.permission !== "granted") return turnPushOff();
      const subscription = await worker.pushManager.getSubscription();
      if (!subscription || identityOf(subscription) !== subscribed.value) return subscribe(worker);
      // An admin may have removed it on purpose, so it comes back only by a tap.
      if (!(await call("myAlerts")).push) throw new BrowserRefusal();
    });
  } catch (failure) {
    // If deckd is out of reach, the next link tries again.
    if (!(failure instanceof BrowserRefusal)) return;
    remember(null);
    warn("This device no longer gets notifications. Turn them on again under System, Alerts.");
  }
}

export function keepSubscribed() {
  effect(() => {
    if (!registration.value || !subscribed.value) return;
    if (!token.value) void forget();
    else if (online.value) void untracked(renewPush);
  });
}
