import { signal } from "@preact/signals";

const storageKey = "deckd.token";

/** Stands in for the token of a panel, whose credential is its client certificate. */
export const certificate = "certificate";

/** The bearer token, shared by this origin's tabs. */
export const token = signal(localStorage.getItem(storageKey));

addEventListener("storage", () => (token.value = localStorage.getItem(storageKey)));

export function keepToken(value: string) {
  localStorage.setItem(storageKey, value);
  token.value = value;
}

/** Forgets a token, but not a newer one that another tab has stored meanwhile. */
export function dropToken(value: string | null) {
  if (localStorage.getItem(storageKey) === value) localStorage.removeItem(storageKey);
  token.value = localStorage.getItem(storageKey);
}
