import type { Message, MessageStatus } from "../api/schema.gen";

export const statuses: Record<MessageStatus, string> = {
  queued: "Queued",
  sending: "Sending",
  delivered: "Delivered",
  unconfirmed: "Unconfirmed",
  failed: "Failed",
  cancelled: "Cancelled",
};

export const pending = ({ status }: Message) => status === "queued" || status === "sending";

/** Which way a message takes, and what it waits for or why it did not arrive. */
export function progressOf({ route, reason }: Message): string {
  return [route && `by ${route.name}`, reason, route?.note].filter(Boolean).join(" · ");
}
