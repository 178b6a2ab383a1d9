import { computed, effect, signal } from "@preact/signals";

const storageKey = "deckd.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

const systemTheme = signal(prefersDark.matches ? "dark" : "light");
const chosen = signal(localStorage.getItem(storageKey));

prefersDark.addEventListener("change", () => (systemTheme.value = prefersDark.matches ? "dark" : "light"));

export const theme = computed(() => chosen.value ?? systemTheme.value);

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

/** Switching back to the system's theme follows the system again. */
export function toggleTheme() {
  const next = theme.value === "dark" ? "light" : "dark";
  chosen.value = next === systemTheme.value ? null : next;
  if (chosen.value) localStorage.setItem(storageKey, next);
  else localStorage.removeItem(storageKey);
}
