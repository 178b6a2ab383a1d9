/** Gathers items, and hands them over together before the next frame. */
export class FrameQueue<T> {
  private items: T[] = [];

  constructor(private readonly take: (items: T[]) => void) {}

  push(item: T) {
    if (this.items.push(item) > 1) return;
    // A hidden tab gets no frames, yet its title must keep count.
    const flush = () => {
      cancelAnimationFrame(frame);
      clearTimeout(fallback);
      this.take(this.items.splice(0));
    };
    const frame = requestAnimationFrame(flush);
    const fallback = setTimeout(flush, 250);
  }

  clear() {
    this.items = [];
  }
}
