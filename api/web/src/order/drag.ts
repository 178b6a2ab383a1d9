/** Within this many pixels of the window's top or bottom, a drag scrolls. */
const edge = 90;
const scrollShare = 0.25;

/** Carries a list item from a press on its grip, and reports the neighbour that it is let go on. Esc cancels. */
export function drag(press: PointerEvent, onDrop: (target: HTMLElement) => void) {
  const grip = press.currentTarget as HTMLElement;
  const item = grip.closest("li");
  if (!item || press.button !== 0) return;
  let pointer = press;
  let target: HTMLElement | undefined;
  const startScroll = scrollY;
  const over = new AbortController();

  const follow = () => {
    const { clientX: x, clientY: y } = pointer;
    const [across, down] = [x - press.clientX, y - press.clientY];
    if (down < 0 && y < edge) scrollBy(0, (y - edge) * scrollShare);
    else if (down > 0 && y > innerHeight - edge) scrollBy(0, (y - innerHeight + edge) * scrollShare);
    item.style.translate = `${across}px ${down + scrollY - startScroll}px`;
    target?.removeAttribute("data-target");
    target = document
      .elementsFromPoint(x, y)
      .find(
        (under): under is HTMLElement =>
          under !== item && under.parentElement === item.parentElement && under.hasAttribute("data-session"),
      );
    target?.setAttribute("data-target", "");
  };
  let frame = requestAnimationFrame(function next() {
    follow();
    frame = requestAnimationFrame(next);
  });
  const end = () => {
    over.abort();
    cancelAnimationFrame(frame);
    item.removeAttribute("data-dragged");
    item.style.translate = "";
    target?.removeAttribute("data-target");
  };
  const drop = (release: PointerEvent) => {
    pointer = release;
    follow();
    end();
    if (target && item.isConnected) onDrop(target);
  };

  const { signal } = over;
  item.setAttribute("data-dragged", "");
  grip.setPointerCapture(press.pointerId);
  addEventListener("pointermove", (move) => (pointer = move), { signal });
  addEventListener("pointerup", drop, { signal });
  addEventListener("pointercancel", end, { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && end(), { signal });
}
