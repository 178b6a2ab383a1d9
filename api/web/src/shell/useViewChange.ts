import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { route } from "../state/route";

history.scrollRestoration = "manual";

/** The card through which a list was left, and how far down the window it stood. */
let exit: { link: string | null; top: number } | undefined;

addEventListener("click", ({ target }) => {
  const link = target instanceof Element ? target.closest("a") : null;
  if (link?.matches("[data-item]")) exit = { link: link.getAttribute("href"), top: link.getBoundingClientRect().top };
  else if (link?.matches("nav a")) {
    exit = undefined;
    scrollTo(0, 0);
  }
});

/** Starts each view at its top, except that going back to a list returns to the card that was opened. */
export function useViewChange(viewKey: string, main: RefObject<HTMLElement>) {
  useLayoutEffect(() => {
    const { view } = route.peek();
    const back = ["board", "history", "tasks", "eval"].includes(view) ? exit : undefined;
    const card = back && document.querySelector<HTMLElement>(`[data-item][href="${CSS.escape(back.link ?? "")}"]`);
    (card ?? main.current)?.focus({ preventScroll: true });
    scrollTo(0, card ? scrollY + card.getBoundingClientRect().top - back.top : 0);
    if (back) exit = undefined;
  }, [viewKey, main]);
}
