import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { call, socketUrlOf } from "../api/client";
import type { Alert, Presence } from "../api/schema.gen";
import { token } from "../api/token";
import { chime } from "../phone/chimes";
import { matchBuild } from "../phone/upgrade";
import { me } from "./access";
import { apply, clear, type Message } from "./board";
import { visible } from "./clock";
import { FrameQueue } from "./frames";

/** deckd sends a heartbeat at least every 25 s. */
export const silenceLimit = 30_000;
/** An attempt that takes longer goes on, but the page says meanwhile that it is offline. */
const benefitOfDoubt = 4000;
const firstRetry = 250;
const slowestRetry = 5000;
export const nextRetry = (last?: number) => (last ? Math.min(last * 2, slowestRetry) : firstRetry);
/** deckd is told of a person's keys and taps no more often than this. */
const activityEvery = 10_000;

type Heard = Message | { seq: number; type: "alert"; alert: Alert };

export const link = signal<"connecting" | "online" | "offline">("connecting");
export const online = computed(() => link.value === "online");
/** When deckd last spoke, as of the moment the link was lost. */
export const lastHeard = signal<number | undefined>(undefined);

/** Counts the sockets that have opened. Each is a reason to distrust any other from before. */
export const linksOpened = signal(0);

/** deckd has said that it will be back in a moment. */
export const restarting = signal(false);

const serviceRestart = 1012;
const longestRestart = 60_000;
let overdue: number | undefined;

function expectReturn() {
  restarting.value = true;
  clearTimeout(overdue);
  overdue = setTimeout(() => (restarting.value = false), longestRestart);
}

let current: Follower | undefined;

/** Follows the stream under one token, across as many sockets as it takes. */
class Follower {
  private socket?: WebSocket;
  /** The socket before, unheard. It stays until the next is open, so that deckd sees no gap in who is watching. */
  private relieved?: WebSocket;
  private seq?: number;
  private heard?: number;
  private readonly queue = new FrameQueue(apply);
  private delay?: number;
  private attempt = 0;
  /** Ends a silent link, or starts the next attempt. */
  private timer?: number;
  private doubt?: number;
  private toldActive = -Infinity;
  private activeAt = Date.now();

  /** Opens a socket that goes on where the last one was. That is quicker than learning whether the last still works. */
  async connect() {
    const attempt = ++this.attempt;
    // No timer runs while a phone sleeps.
    if (this.heard && Date.now() - this.heard > silenceLimit) this.showOffline();
    this.doubt ??= setTimeout(() => this.showOffline(), benefitOfDoubt);
    this.expectWord();
    try {
      const [principal, { ticket }] = await Promise.all([call("me"), call("createTicket"), matchBuild()]);
      if (attempt !== this.attempt) return;
      if (JSON.stringify(principal) !== JSON.stringify(me.peek())) me.value = principal;
      this.open(ticket);
    } catch {
      if (attempt === this.attempt) this.lose();
    }
  }

  tellPresence(active: boolean) {
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    const presence: Presence = { watching: visible.peek(), active: (active && visible.peek()) || undefined };
    this.socket.send(JSON.stringify(presence));
    this.toldActive = active ? performance.now() : -Infinity;
  }

  noteActivity() {
    this.activeAt = Date.now();
    if (performance.now() - this.toldActive > activityEvery) this.tellPresence(true);
  }

  stop() {
    this.hangUp();
    this.queue.clear();
  }

  private open(ticket: string) {
    this.relieve();
    this.socket = new WebSocket(socketUrlOf("stream", { ticket, since: this.seq, alerts: true }));
    this.socket.onopen = () => {
      // A link that comes back by itself says nothing of where the person is.
      this.tellPresence(Date.now() - this.activeAt < activityEvery);
      this.relieved?.close();
      this.endDoubt();
      this.heard = Date.now();
      batch(() => {
        linksOpened.value++;
        restarting.value = false;
        link.value = "online";
      });
    };
    this.socket.onmessage = (event: MessageEvent<string>) => this.receive(JSON.parse(event.data) as Heard);
    this.socket.onclose = ({ code }) => {
      if (code === serviceRestart) expectReturn();
      this.lose();
    };
  }

  private receive(message: Heard) {
    this.seq = message.seq;
    this.heard = Date.now();
    this.delay = undefined;
    this.expectWord();
    this.endDoubt();
    link.value = "online";
    if (message.type === "alert") chime(message.alert);
    else if (message.type !== "heartbeat") this.queue.push(message);
  }

  private expectWord() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.lose(), silenceLimit);
  }

  private showOffline() {
    batch(() => {
      lastHeard.value = this.heard;
      link.value = "offline";
    });
  }

  private endDoubt() {
    clearTimeout(this.doubt);
    this.doubt = undefined;
  }

  private lose() {
    this.hangUp();
    this.showOffline();
    this.timer = setTimeout(() => void this.connect(), (this.delay = nextRetry(this.delay)));
  }

  private relieve() {
    this.relieved?.close();
    if (this.socket) this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.relieved = this.socket;
    this.socket = undefined;
  }

  private hangUp() {
    this.attempt++;
    clearTimeout(this.timer);
    this.endDoubt();
    this.relieve();
    this.relieved?.close();
  }
}

/** Catches up at once, whatever has become of the link. */
export function checkLink() {
  void current?.connect();
}

/** Keeps the board current for as long as there is a token. */
export function stayConnected() {
  visible.subscribe((looking) => {
    if (!looking) return current?.tellPresence(false);
    current?.noteActivity();
    checkLink();
  });
  for (const input of ["keydown", "pointerdown", "wheel"])
    addEventListener(input, () => current?.noteActivity(), { capture: true, passive: true });
  effect(() => {
    if (!token.value) return;
    const follower = (current = new Follower());
    untracked(checkLink);
    return () => {
      follower.stop();
      current = undefined;
      me.value = undefined;
      link.value = "connecting";
      clear();
    };
  });
  // A deckd on this machine is still there without a network, so `offline` too is only a reason to look.
  addEventListener("online", checkLink);
  addEventListener("offline", checkLink);
  addEventListener("pageshow", ({ persisted }) => persisted && checkLink());
}
