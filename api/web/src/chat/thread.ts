import { signal } from "@preact/signals";
import type { Block, Thread as Page } from "../api/schema.gen";

/** Blocks are drawn, and let go of, in stretches of this many. */
const stretchLength = 20;
/** A block is redrawn a millisecond later for each so many characters, so that a long one costs no more a second. */
const charactersPerMilli = 500;

/** A block with what the reader has done to it, which outlives its nodes. */
export class Item {
  readonly block;
  readonly unfolded = signal<boolean | undefined>(undefined);
  private unshown = "";
  private shownAt = -Infinity;
  private timer?: number;

  constructor(
    block: Block,
    readonly id = block.id,
  ) {
    this.block = signal(block);
  }

  set(block: Block) {
    this.unshown = "";
    this.block.value = block;
  }

  append(text: string) {
    this.unshown += text;
    const wait = this.shownAt + (this.block.peek().text?.length ?? 0) / charactersPerMilli - performance.now();
    clearTimeout(this.timer);
    if (wait > 0) this.timer = setTimeout(() => this.show(), wait);
    else this.show();
  }

  private show() {
    const block = this.block.peek();
    this.shownAt = performance.now();
    if (this.unshown) this.set({ ...block, text: (block.text ?? "") + this.unshown });
  }
}

/** What this page has of a conversation, oldest first. */
export class Thread {
  /** A stretch keeps its first item and, unless it grows, its identity. */
  readonly stretches = signal<Item[][] | undefined>(undefined);
  /** The cursor for older blocks. */
  readonly before = signal<string | undefined>(undefined);
  private readonly byId = new Map<string, Item>();

  get last(): Block | undefined {
    return this.stretches.value?.at(-1)?.at(-1)?.block.value;
  }

  put(block: Block) {
    const known = this.byId.get(block.id);
    known?.set(block);
    if (known) return;
    const stretches = this.stretches.peek() ?? [];
    const [last, item] = [stretches.at(-1), this.admit(block)];
    this.stretches.value =
      last && last.length < stretchLength ? stretches.with(-1, [...last, item]) : [...stretches, [item]];
  }

  append(id: string, text: string) {
    this.byId.get(id)?.append(text);
  }

  prepend({ blocks, before }: Page) {
    const items = blocks.flatMap((block) => (this.byId.has(block.id) ? [] : this.admit(block)));
    const older: Item[][] = [];
    while (items.length > 0) older.unshift(items.splice(-stretchLength));
    this.stretches.value = [...older, ...(this.stretches.peek() ?? [])];
    this.before.value = before;
  }

  /** Takes the newest blocks anew. Where they join on, the older ones and the reader's place stay. */
  replace(page: Page) {
    const items = this.stretches.peek()?.flat() ?? [];
    const from = items.findIndex(({ id }) => id === page.blocks[0]?.id);
    const parting = items.findIndex(({ id }, i) => i >= from && id !== page.blocks[i - from]?.id);
    for (const { id } of from < 0 ? items : parting < 0 ? [] : items.slice(parting)) this.byId.delete(id);
    const kept = (this.stretches.peek() ?? []).map((stretch) => stretch.filter(({ id }) => this.byId.has(id)));
    this.stretches.value = kept.filter((stretch) => stretch.length > 0);
    if (from < 0) this.prepend(page);
    else for (const block of page.blocks) this.put(block);
  }

  private admit(block: Block): Item {
    const item = new Item(block);
    this.byId.set(block.id, item);
    return item;
  }
}
