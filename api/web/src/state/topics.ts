import { signal } from "@preact/signals";
import type { Topic } from "../api/schema.gen";

/** Each counts the changes to something that is fetched, and serves as the version of its query. */
export const topics = {
  tags: signal(0),
  offers: signal(0),
  macros: signal(0),
  servers: signal(0),
  tasks: signal(0),
  episodes: signal(0),
  crons: signal(0),
  memory: signal(0),
  machines: signal(0),
  devices: signal(0),
} satisfies Record<Topic, unknown>;
