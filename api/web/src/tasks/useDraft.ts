import { effect } from "@preact/signals";
import { useState } from "preact/hooks";
import { newKey } from "../api/client";
import { token } from "../api/token";

const prefix = "deckd.draft.";

/**
 * What is typed into a dialog, kept across its closing and a reload until `clear`. Its `key` changes only
 * with the value, so the same text counts once however often it is sent.
 */
export function useDraft<T>(name: string, blank: () => T) {
  const fresh = () => ({ value: blank(), key: newKey() });
  const [draft, setDraft] = useState(
    () => (JSON.parse(sessionStorage.getItem(prefix + name) ?? "null") as ReturnType<typeof fresh> | null) ?? fresh(),
  );
  return {
    ...draft,
    set: (value: T) => {
      const next = { value, key: newKey() };
      sessionStorage.setItem(prefix + name, JSON.stringify(next));
      setDraft(next);
    },
    clear: () => {
      sessionStorage.removeItem(prefix + name);
      setDraft(fresh());
    },
  };
}

effect(() => {
  if (token.value) return;
  for (const name of Object.keys(sessionStorage)) if (name.startsWith(prefix)) sessionStorage.removeItem(name);
});
