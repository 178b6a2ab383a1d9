import { effect, signal } from "@preact/signals";
import { visible } from "../state/clock";
import { online } from "../state/connection";

// One slow timer flips the critters that are on screen. CSS animations would wake the compositor on every frame.
const beat = 500;
const onScreen = new Set<Element>();
const anyOnScreen = signal(false);

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const still = signal(reducedMotion.matches);
reducedMotion.addEventListener("change", () => (still.value = reducedMotion.matches));

const observer = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    if (isIntersecting && target.isConnected) onScreen.add(target);
    else onScreen.delete(target);
  }
  anyOnScreen.value = onScreen.size > 0;
});

effect(() => {
  // Offline, nobody knows whether they still work.
  if (!anyOnScreen.value || !visible.value || still.value || !online.value) return;
  const timer = setInterval(() => {
    for (const critter of onScreen) critter.toggleAttribute("data-flipped");
  }, beat);
  return () => clearInterval(timer);
});

/** Animates a two-frame critter until the returned function is called. */
export function animate(critter: Element): () => void {
  observer.observe(critter);
  return () => {
    observer.unobserve(critter);
    onScreen.delete(critter);
    anyOnScreen.value = onScreen.size > 0;
  };
}
