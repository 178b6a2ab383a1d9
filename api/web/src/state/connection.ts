import { computed, effect, signal, untracked } from "@preact/signals";
import { call, urlOf } from "../api/client";
import type { Presence } from "../api/schema.gen";
import { token } from "../api/token";
import { me } from "./access";
import { apply, clear, type Message } from "./board";
import { visible } from "./clock";

/** deckd sends a heartbeat at least every 25 s. */
const silenceLimit = 30_000;
const firstRetry = 250;
const slowestRetry = 5000;

export const link = signal<"connecting" | "online" | "offline">("connecting");
export const online = computed(() => link.value === "online");
/** When deckd last spoke, as of the moment the link was lost. */
export const lastHeard = signal<number | undefined>(undefined);

let current: Follower | undefined;

/** Follows the stream under one token, across as many sockets as it takes. */
class Follower {
  private socket?: WebSocket;
  private seq?: number;
  private heard?: number;
  private queue: Message[] = [];
  private delay = firstRetry;
  private attempt = 0;
  /** Ends a silent link, or starts the next attempt. */
  private timer?: number;

  async connect() {
    this.hangUp();
    const attempt = this.attempt;
    try {
      const [principal, { ticket }] = await Promise.all([me.peek() ?? call("me"), call("createTicket")]);
      if (attempt !== this.attempt) return;
      me.value = principal;
      this.open(ticket);
    } catch {
      if (attempt === this.attempt) this.lose();
    }
  }

  tellPresence() {
    const presence: Presence = { watching: visible.peek() };
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(presence));
  }

  stop() {
    this.hangUp();
    this.queue = [];
  }

  private open(ticket: string) {
    const url = urlOf("stream", { ticket, since: this.seq });
    url.protocol = url.protocol.replace("http", "ws");
    this.socket = new WebSocket(url);
    this.socket.onopen = () => {
      this.tellPresence();
      link.value = "online";
    };
    this.socket.onmessage = (event: MessageEvent<string>) => this.receive(JSON.parse(event.data) as Message);
    this.socket.onclose = () => this.lose();
    this.expectWord();
  }

  private receive(message: Message) {
    this.seq = message.seq;
    this.heard = Date.now();
    this.delay = firstRetry;
    this.expectWord();
    if (message.type === "heartbeat" || this.queue.push(message) > 1) return;
    // A hidden tab gets no frames, yet its title must keep count.
    const flush = () => {
      cancelAnimationFrame(frame);
      clearTimeout(fallback);
      apply(this.queue.splice(0));
    };
    const frame = requestAnimationFrame(flush);
    const fallback = setTimeout(flush, 250);
  }

  private expectWord() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.lose(), silenceLimit);
  }

  private lose() {
    this.hangUp();
    lastHeard.value = this.heard;
    link.value = "offline";
    this.timer = setTimeout(() => void this.connect(), this.delay);
    this.delay = Math.min(this.delay * 2, slowestRetry);
  }

  private hangUp() {
    this.attempt++;
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }
}

export function retryNow() {
  if (link.peek() === "offline") void current?.connect();
}

/** Keeps the board current for as long as there is a token. */
export function stayConnected() {
  effect(() => {
    if (!token.value) return;
    const follower = (current = new Follower());
    untracked(() => void follower.connect());
    return () => {
      follower.stop();
      current = undefined;
      me.value = undefined;
      link.value = "connecting";
      clear();
    };
  });
  visible.subscribe((looking) => {
    current?.tellPresence();
    if (looking) retryNow();
  });
  addEventListener("online", retryNow);
}
