import { signal } from "@preact/signals";

/** A view that is closer to the end than this many pixels follows it. */
const nearEnd = 8;

/**
 * Keeps a thread's view still. The frame is laid out from its end (column-reverse), so following the end and
 * loading older blocks move nothing and need no scripted scroll, which would stop a flick in Safari.
 * Only a change below the reader's place is made up for.
 */
export class Scroller {
  readonly atEnd = signal(true);
  /** The element to keep in place, and how far above the view it would be at the end. */
  private anchor?: { element: Element; distance: number };
  private readonly watchers = new Map<Element, (near: boolean) => void>();
  private readonly nearness: IntersectionObserver;
  private readonly resizes = new ResizeObserver(() => this.settle());

  constructor(
    private readonly frame: HTMLElement,
    private readonly content: HTMLElement,
  ) {
    this.nearness = new IntersectionObserver(
      (changes) => changes.forEach(({ target, isIntersecting }) => this.watchers.get(target)?.(isIntersecting)),
      { root: frame, rootMargin: "200% 0px" },
    );
    this.resizes.observe(content);
    this.resizes.observe(frame);
    frame.addEventListener("scroll", () => this.settle(), { passive: true });
  }

  /** Tells whether an element is within two screens of the view, until the returned function is called. */
  watch(element: Element, onChange: (near: boolean) => void): () => void {
    this.watchers.set(element, onChange);
    this.nearness.observe(element);
    return () => {
      this.watchers.delete(element);
      this.nearness.unobserve(element);
    };
  }

  /** Keeps an element in place through its next change, even at the end. */
  hold(element: Element) {
    this.anchor = { element, distance: this.distanceOf(element) };
  }

  toEnd() {
    this.anchor = undefined;
    this.frame.scrollTop = 0;
    this.atEnd.value = true;
  }

  close() {
    this.nearness.disconnect();
    this.resizes.disconnect();
  }

  private distanceOf(element: Element): number {
    return this.content.getBoundingClientRect().bottom - element.getBoundingClientRect().top - this.frame.offsetHeight;
  }

  private settle() {
    const { frame, anchor } = this;
    const from = frame.scrollTop;
    const drift = anchor?.element.isConnected ? this.distanceOf(anchor.element) - anchor.distance : 0;
    if (Math.abs(drift) >= 1) frame.scrollTop = from - drift;
    this.atEnd.value = frame.scrollTop > -nearEnd;
    const { top } = frame.getBoundingClientRect();
    const blocks = this.atEnd.value ? [] : [...this.content.querySelectorAll(".block")];
    const element = blocks.find((block) => block.getBoundingClientRect().bottom > top);
    // A browser scrolls by whole pixels, and what it drops would add up.
    const owed = drift - (from - frame.scrollTop);
    this.anchor = element && { element, distance: this.distanceOf(element) - (Math.abs(owed) < 1 ? owed : 0) };
  }
}
