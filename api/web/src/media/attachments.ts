import { computed, effect, signal } from "@preact/signals";
import { BrowserRefusal, explain } from "../api/client";
import { token } from "../api/token";
import { fitImage, upload } from "./upload";

const storageKey = "deckd.attachments";
const maxImages = 10;

/** A file that is on its way, or that did not arrive. */
export class Transfer {
  readonly share = signal(0);
  readonly failure = signal("");
  readonly cancel = new AbortController();

  constructor(readonly name: string) {}
}

/** What a person has attached to the next message of one conversation. It outlives the composer. */
export class Attachments {
  /** The paths of the images that have arrived. */
  readonly images = signal<string[]>([]);
  readonly transfers = signal<Transfer[]>([]);
  readonly busy = computed(() => this.transfers.value.some(({ failure }) => !failure.value));
  /** One at a time, so that they keep their order. */
  private last = Promise.resolve();

  constructor(
    readonly chat: string,
    images: string[] = [],
  ) {
    this.images.value = images;
  }

  /** Any file but an image goes to `insert` as its path. */
  add(files: File[], insert: (path: string) => void) {
    for (const file of files) {
      const transfer = new Transfer(file.name);
      this.transfers.value = [...this.transfers.value, transfer];
      this.last = this.last.then(() => this.carry(file, transfer, insert));
    }
  }

  private async carry(file: File, transfer: Transfer, insert: (path: string) => void) {
    try {
      const progress = (share: number) => (transfer.share.value = share);
      const { path, image } = await upload(this.chat, await fitImage(file), transfer.cancel.signal, progress);
      if (image && this.images.value.length >= maxImages) {
        throw new BrowserRefusal(`A message takes at most ${maxImages} images.`);
      }
      if (image) this.restore([path]);
      else insert(path);
      this.dismiss(transfer);
    } catch (failure) {
      const unreadable = failure instanceof DOMException && /^Not(Found|Readable)Error$/.test(failure.name);
      transfer.failure.value = unreadable ? "It cannot be read. If it is a folder, pack it first." : explain(failure);
    }
  }

  dismiss(transfer: Transfer) {
    transfer.cancel.abort();
    this.transfers.value = this.transfers.value.filter((other) => other !== transfer);
  }

  /** Takes images out of the tray. */
  sent(paths: string[]) {
    this.images.value = this.images.value.filter((path) => !paths.includes(path));
  }

  restore(paths: string[]) {
    this.images.value = [...new Set([...this.images.value, ...paths])];
  }
}

const stored = JSON.parse(sessionStorage.getItem(storageKey) ?? "[]") as [string, string[]][];
const byChat = new Map(stored.map(([chat, images]) => [chat, new Attachments(chat, images)]));

export function attachmentsFor(chat: string): Attachments {
  const attachments = byChat.get(chat) ?? new Attachments(chat);
  byChat.set(chat, attachments);
  return attachments;
}

function keep() {
  const kept = [...byChat.values()].flatMap(({ chat, images }) => (images.value.length ? [[chat, images.value]] : []));
  if (kept.length) sessionStorage.setItem(storageKey, JSON.stringify(kept));
  else sessionStorage.removeItem(storageKey);
}

addEventListener("pagehide", keep);
// A phone ends a hidden tab without a word.
document.addEventListener("visibilitychange", keep);

effect(() => {
  if (token.value) return;
  byChat.clear();
  sessionStorage.removeItem(storageKey);
});
