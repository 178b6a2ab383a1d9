import type { Scope } from "../api/schema.gen";

/** What each scope may do, as a person is told before granting it. */
export const scopes: Record<Scope, string> = {
  view: "read everything",
  answer: "read, allow once, deny and stop",
  act: "also edit commands and grant always, which equals a shell",
  admin: "everything, including devices; this equals a shell",
  ingest: "report events only",
  relay: "speak for one machine",
};
