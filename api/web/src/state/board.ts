import { batch, computed, type Signal, signal } from "@preact/signals";
import type { Request, Session, Snapshot, Topic } from "../api/schema.gen";
import { inBoardOrder, placeFields } from "../order/compare";
import { topics } from "./topics";

export type Closing = Pick<Request, "status" | "by">;

export type Message = { seq: number } & (
  | ({ type: "snapshot" } & Pick<Snapshot, "sessions" | "requests">)
  | ({ type: "session"; id: string } & Partial<Session>)
  | ({ type: "request" } & Request)
  | ({ type: "request_closed"; id: string } & Closing)
  | { type: "changed"; topic: Topic }
  | { type: "heartbeat" }
);

interface OpenRequests {
  open: ReadonlyMap<string, Request>;
  /** How the requests that left with the latest change were settled. */
  closed: ReadonlyMap<string, Closing>;
}

/** Live sessions in the board's order. Each has its own signal, so a patch redraws one card. */
export const sessions = signal<ReadonlyMap<string, Signal<Session>>>(new Map());
export const requests = signal<OpenRequests>({ open: new Map(), closed: new Map() });
export const loaded = signal(false);

export const liveSessions = computed(() => Array.from(sessions.value.values(), (session) => session.value));

/** How a patch clears a time. */
const noTime = "0001-01-01T00:00:00Z";
const optionalTimes = ["seated_at", "continues_at"] as const;

/** Applies the messages of one frame as a single change. */
export function apply(messages: Message[]) {
  let members: Map<string, Signal<Session>> | undefined;
  let open: Map<string, Request> | undefined;
  const closed = new Map<string, Closing>();
  const editMembers = () => (members ??= new Map(sessions.peek()));
  const editOpen = () => (open ??= new Map(requests.peek().open));

  batch(() => {
    for (const message of messages) {
      switch (message.type) {
        case "snapshot":
          members = new Map(message.sessions.map((session) => [session.id, signal(session)]));
          open = new Map(message.requests.map((request) => [request.id, request]));
          loaded.value = true;
          for (const topic of Object.values(topics)) topic.value++;
          break;
        case "session": {
          for (const field of optionalTimes) if (message[field] === noTime) message[field] = undefined;
          const known = (members ?? sessions.peek()).get(message.id);
          if (message.state === "ended") editMembers().delete(message.id);
          else if (known) known.value = { ...known.peek(), ...message };
          else editMembers().set(message.id, signal(message as Session));
          if (placeFields.some((field) => field in message)) editMembers();
          break;
        }
        case "request":
          editOpen().set(message.id, message);
          break;
        case "request_closed":
          editOpen().delete(message.id);
          closed.set(message.id, message);
          break;
        case "changed":
          topics[message.topic].value++;
          break;
        case "heartbeat":
      }
    }
    if (members) sessions.value = new Map(inBoardOrder(members, ([, session]) => session.peek()));
    if (open) requests.value = { open, closed };
  });
}

export function clear() {
  batch(() => {
    sessions.value = new Map();
    requests.value = { open: new Map(), closed: new Map() };
    loaded.value = false;
  });
}
