import { effect, signal } from "@preact/signals";

export const visible = signal(!document.hidden);

document.addEventListener("visibilitychange", () => (visible.value = !document.hidden));

/** A coarse clock for ages. It stands still while nobody looks. */
export const now = signal(Date.now());

effect(() => {
  if (!visible.value) return;
  now.value = Date.now();
  const timer = setInterval(() => (now.value = Date.now()), 20_000);
  return () => clearInterval(timer);
});
