import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { say } from "../state/messages";

/** Long enough for a person to notice that something moved. */
const reactionTime = 600;

interface Place {
  top: number;
  bottom: number;
  movedAt: number;
  onMove: () => void;
}

const places = new Map<Element, Place>();
let scrolledTo = scrollY;
let focus: { card?: Element | null; since: number } = { since: 0 };

addEventListener("scroll", () => (scrolledTo = scrollY), { passive: true });
addEventListener("focusin", ({ target }) => {
  const card = target instanceof Element ? target.closest("[data-item]") : null;
  if (card !== focus.card) focus = { card, since: performance.now() };
});

/** Notes which cards have moved for any reason but the person's own scrolling. */
function measure() {
  // A page that shrinks pulls the view along before any scroll event.
  const pulled = scrollY !== scrolledTo;
  scrolledTo = scrollY;
  comparePlaces(pulled);
}

function comparePlaces(pulled: boolean) {
  for (const [card, place] of places) {
    const box = card.getBoundingClientRect();
    const scrolled = scrollY + (card.closest("[data-scrolls]")?.scrollTop ?? 0);
    const [top, bottom] = [box.top + scrolled, box.bottom + scrolled];
    if (!pulled && Math.abs(top - place.top) < 2 && Math.abs(bottom - place.bottom) < 2) continue;
    Object.assign(place, { top, bottom, movedAt: performance.now() });
    place.onMove();
  }
}

const observer = new ResizeObserver(measure);
observer.observe(document.body);

/** For an element whose size moves cards, in a page whose own size stays. */
export function useMovesCards(ref: RefObject<HTMLElement>) {
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    observer.observe(element);
    return () => observer.unobserve(element);
  }, [ref]);
}

/**
 * Keeps the buttons that carry aria-disabled from taking a press that was meant for whatever stood there before.
 * Returns false for a moment after the card appears or moves.
 */
export function useSteady(ref: RefObject<HTMLElement>): boolean {
  const [steady, setSteady] = useState(false);
  useLayoutEffect(() => {
    const card = ref.current;
    if (!card) return;
    let timer: number | undefined;
    const place: Place = {
      top: NaN,
      bottom: NaN,
      movedAt: performance.now(),
      onMove() {
        setSteady(false);
        clearTimeout(timer);
        timer = setTimeout(() => setSteady(true), reactionTime);
      },
    };
    const guard = (click: MouseEvent) => {
      if (!(click.target instanceof Element) || !click.target.closest("button[aria-disabled]")) return;
      // A click is aimed at the last frame, but hits a layout that may have changed since.
      comparePlaces(false);
      const byKey = click.detail === 0;
      // Keys follow the focus, which moves with its card.
      if (byKey && focus.card === card && focus.since < place.movedAt) return;
      if (performance.now() - place.movedAt >= reactionTime - 10) return;
      click.preventDefault();
      click.stopPropagation();
      say("This has just moved, so nothing was sent. Check it and press again.");
    };
    places.set(card, place);
    observer.observe(card);
    card.addEventListener("click", guard, true);
    return () => {
      places.delete(card);
      observer.unobserve(card);
      card.removeEventListener("click", guard, true);
      clearTimeout(timer);
      // The card that takes its place may leave the page's height unchanged.
      queueMicrotask(measure);
    };
  }, [ref]);
  return steady;
}

/** Turns true once something has been shown for long enough to be noticed. */
export function useArmed(shown: boolean): boolean {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    if (!shown) return;
    const timer = setTimeout(() => setArmed(true), reactionTime);
    return () => clearTimeout(timer);
  }, [shown]);
  return armed;
}
