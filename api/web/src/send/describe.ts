import type { Message, MessageStatus } from "../api/schema.gen";
import { formatSoon } from "../text/format";

export const statuses: Record<MessageStatus, string> = {
  queued: "Queued",
  sending: "Sending",
  delivered: "Delivered",
  unconfirmed: "Unconfirmed",
  failed: "Failed",
  cancelled: "Cancelled",
};

export const pending = ({ status }: Message) => status === "queued" || status === "sending";

/** Why a message has to be looked after, if it has. */
export function mishapOf({ status, reason = "the agent gave no reason" }: Message): string {
  if (status === "failed") return `It was not delivered: ${reason}.`;
  return status === "unconfirmed" ? `It may not have arrived: ${reason}.` : "";
}

/** Which way a message takes, and what it waits for or why it did not arrive. */
export function progressOf({ route, reason, send_at, status }: Message): string {
  return [
    send_at && status === "queued" && `goes at ${formatSoon(send_at)}`,
    route && `by ${route.name}`,
    reason,
    route?.note,
  ]
    .filter(Boolean)
    .join(" · ");
}
