import { useLayoutEffect } from "preact/hooks";

/** Its keyboard is on the screen, and has no Shift+Enter. */
export const onTouchScreen = () => matchMedia("(pointer: coarse)").matches;

/** Fits the page to what a phone's keyboard leaves of the window. Safari shrinks only the visual viewport for it. */
export function useWholeScreen() {
  useLayoutEffect(() => {
    const { classList } = document.documentElement;
    const { style } = document.body;
    const listening = new AbortController();
    const fit = () => {
      const view = visualViewport;
      const covered = view !== null && view.scale < 1.01 && view.height < document.documentElement.clientHeight - 1;
      classList.toggle("keyboard", covered);
      style.top = covered ? `${view.offsetTop}px` : "";
      style.height = covered ? `${view.height}px` : "";
    };
    for (const change of ["resize", "scroll"])
      visualViewport?.addEventListener(change, fit, { signal: listening.signal });
    classList.add("chatting");
    return () => {
      listening.abort();
      classList.remove("chatting", "keyboard");
      style.top = style.height = "";
    };
  }, []);
}
