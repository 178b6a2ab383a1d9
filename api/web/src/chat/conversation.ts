import { batch, effect, signal, untracked } from "@preact/signals";
import { call, explain, Refusal, socketUrlOf } from "../api/client";
import type { Chat, ChatUpdate, Session } from "../api/schema.gen";
import { linksOpened, nextRetry, online, silenceLimit } from "../state/connection";
import { FrameQueue } from "../state/frames";
import { sentence } from "../text/format";
import { Thread } from "./thread";

export const inTurn = ({ state }: Session) => state === "working" || state === "waiting";

/** It runs outside deckd's chats, and is only shown and sent to. */
export const runsElsewhere = ({ origin, state }: Session) => origin !== "chat" && state !== "ended";

/** Covers the start of an agent, which deckd gives 90 seconds. */
export const patience = () => AbortSignal.timeout(100_000);

const internalError = 1011;

/** Follows one conversation. Its socket is renewed whenever the board's is, which knows of sleep and changed networks. */
export class Conversation {
  readonly chat = signal<Chat | undefined>(undefined);
  readonly thread = new Thread();
  /** What is shown may be out of date. */
  readonly lost = signal(false);
  readonly failure = signal("");
  private readonly updates = new FrameQueue<ChatUpdate>((all) => batch(() => all.forEach((one) => this.apply(one))));
  private socket?: WebSocket;
  private attempt = 0;
  private delay?: number;
  /** Ends a silent socket, or starts the next attempt. */
  private timer?: number;

  constructor(private readonly name: string) {}

  /** Follows until the returned function is called. */
  follow(): () => void {
    return effect(() => {
      if (online.value && linksOpened.value) untracked(() => void this.connect());
      else this.lost.value = true;
      return () => this.hangUp();
    });
  }

  async connect() {
    this.hangUp();
    const { attempt } = this;
    try {
      const { ticket } = await call("createTicket");
      if (attempt !== this.attempt) return;
      this.socket = new WebSocket(socketUrlOf("followChat", { id: this.name, ticket }));
      this.socket.onmessage = ({ data }: MessageEvent<string>) => {
        this.expectWord();
        this.updates.push(JSON.parse(data) as ChatUpdate);
      };
      this.socket.onclose = ({ code, reason }) => void this.lose(code === internalError ? reason : "");
      this.expectWord();
    } catch {
      if (attempt === this.attempt) await this.lose();
    }
  }

  private apply({ type, chat, thread, block, id = "", text = "" }: ChatUpdate) {
    if (chat) this.chat.value = chat;
    if (block) this.thread.put(block);
    if (type === "text") this.thread.append(id, text);
    if (!thread) return;
    this.thread.replace(thread);
    this.lost.value = false;
    this.failure.value = "";
    this.delay = undefined;
  }

  private expectWord() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.lose(), silenceLimit);
  }

  private async lose(reason = "") {
    this.hangUp();
    const { attempt } = this;
    this.lost.value = true;
    this.failure.value = reason && sentence(reason);
    // A browser does not tell why a socket was refused.
    const failure = await call("getChat", { params: { id: this.name } }).catch((failure: unknown) => failure);
    if (attempt !== this.attempt) return;
    if (failure instanceof Refusal) this.failure.value = explain(failure);
    if (failure instanceof Refusal && ["not_found", "invalid"].includes(failure.code)) return;
    this.timer = setTimeout(() => void this.connect(), (this.delay = nextRetry(this.delay)));
  }

  private hangUp() {
    this.attempt++;
    clearTimeout(this.timer);
    this.updates.clear();
    if (this.socket) this.socket.onmessage = this.socket.onclose = null;
    this.socket?.close();
  }
}
