import { signal } from "@preact/signals";

const hereKey = "deckd.here";
const awayKey = "deckd.away";
const absence = 15 * 60_000;
const noteEvery = 10_000;

/** When the person left, until they dismiss what happened since. */
export const awaySince = signal(localStorage.getItem(awayKey));

function noteHere() {
  const [now, last] = [Date.now(), Number(localStorage.getItem(hereKey))];
  if (Math.abs(now - last) < noteEvery) return;
  if (last && now - last >= absence && !awaySince.peek()) {
    awaySince.value = new Date(last).toISOString();
    localStorage.setItem(awayKey, awaySince.value);
  }
  localStorage.setItem(hereKey, String(now));
}

export function catchUp() {
  awaySince.value = null;
  localStorage.removeItem(awayKey);
}

/** A page that is open proves nobody's presence; using it does. */
export function watchForAbsence() {
  const whenShown = () => document.hidden || noteHere();
  for (const type of ["pointermove", "pointerdown", "keydown", "wheel"])
    addEventListener(type, noteHere, { passive: true, capture: true });
  document.addEventListener("visibilitychange", whenShown);
  addEventListener("storage", () => (awaySince.value = localStorage.getItem(awayKey)));
  whenShown();
}
