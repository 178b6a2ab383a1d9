import { computed, effect, signal } from "@preact/signals";
import { theme } from "../state/theme";

declare const trustedTypes:
  | { createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string } }
  | undefined;

const workerPath = "/sw.js";

/** The service worker, or why there is none. A browser refuses one under a certificate that it does not trust. */
export const worker = signal<ServiceWorkerRegistration | "starting" | "insecure" | "untrusted" | "unsupported">(
  "starting",
);

export const registration = computed(() => (typeof worker.value === "string" ? undefined : worker.value));

/** Only the browsers of an iPhone or iPad have both. */
export const onApplePhone = "standalone" in navigator && navigator.maxTouchPoints > 0;

/** There, only an app on the Home Screen gets notifications. */
export const needsHomeScreen = onApplePhone && !matchMedia("(display-mode: standalone)").matches;

export function becomeApp() {
  effect(() => {
    const colour = theme.value && getComputedStyle(document.documentElement).backgroundColor;
    document.querySelector("meta[name=theme-color]")?.setAttribute("content", colour);
  });
  void startWorker().then((started) => (worker.value = started));
}

async function startWorker(): Promise<typeof worker.value> {
  if (!isSecureContext) return "insecure";
  if (!("serviceWorker" in navigator)) return "unsupported";
  // The page's policy allows this one policy, and it gives this one address.
  const rules = { createScriptURL: () => workerPath };
  const policy = typeof trustedTypes === "undefined" ? rules : trustedTypes.createPolicy("worker", rules);
  try {
    await navigator.serviceWorker.register(policy.createScriptURL(workerPath));
  } catch {
    // Without a network, the worker of an earlier visit goes on.
    if (!navigator.serviceWorker.controller) return location.protocol === "https:" ? "untrusted" : "unsupported";
  }
  return navigator.serviceWorker.ready;
}
