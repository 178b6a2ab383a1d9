import type { Event, Kind } from "../api/schema.gen";

/** One line of a timeline: an event, or the two ends of a tool call. */
export interface Row {
  event: Event;
  end?: Event;
  /** The request or the message that the event concerns. */
  about?: string;
  /** The call has no end, and its turn is not over. */
  running?: boolean;
}

const endsTurn: Kind[] = ["interrupt", "error", "end"];

/** Orders events by their time, newest first. Commit order differs when one arrives late. */
export function rowsOf(events: Event[]): Row[] {
  const ordered = events.map((event) => ({ event, at: Date.parse(event.at) }));
  ordered.sort((a, b) => a.at - b.at || (a.event.n ?? 0) - (b.event.n ?? 0));

  const started = new Set(events.filter(({ kind }) => kind === "tool_start").map(({ call }) => call?.id));
  const summaries = new Map(events.map(({ request }) => [request?.id, request?.summary]));
  for (const { message } of events) if (message?.text) summaries.set(message.id, message.text.trim().split("\n", 1)[0]);
  const ends = new Map<string, Event>();
  for (const { event } of ordered) {
    // A call's end can be reported twice, and the first report says more.
    if (event.kind === "tool_end" && event.call?.id && !ends.has(event.call.id)) ends.set(event.call.id, event);
  }

  const rows: Row[] = [];
  let turnOver = false;
  for (const { event } of ordered.reverse()) {
    const { kind, call } = event;
    const end = call?.id ? ends.get(call.id) : undefined;
    turnOver ||= endsTurn.includes(kind) || (kind === "reply" && !event.remaining?.length);
    if (kind === "tool_start") rows.push({ event, end, running: !end && !turnOver });
    else if (kind === "tool_end") {
      if (!end || (end === event && !started.has(call?.id))) rows.push({ event, end: event });
    } else if (kind !== "tool_run" && kind !== "facts") {
      const subject = event.message?.text ? undefined : (event.request_id ?? event.message?.id);
      rows.push({ event, about: subject && summaries.get(subject) });
    }
  }
  return rows;
}
