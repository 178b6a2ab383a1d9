import { signal } from "@preact/signals";

export type Route = { view: "board" } | { view: "system" } | { view: "session"; id: string };

export const boardLink = "#/";
export const systemLink = "#/system";

/** Session ids hold only characters that are safe in a URL. */
export const sessionLink = (id: string) => `#/session/${id}`;

function parse(): Route {
  const id = /^#\/session\/(\w[\w.:-]*)$/.exec(location.hash)?.[1];
  if (id) return { view: "session", id };
  return { view: location.hash === systemLink ? "system" : "board" };
}

export const route = signal(parse());

addEventListener("hashchange", () => (route.value = parse()));
