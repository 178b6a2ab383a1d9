// Asks deckd before each call. It has a connection of its own, since the link may be down or behind.

// The modules are joined into one file, so no two may share a name.
import { connect as connectToAPI } from "node:net";
import { later } from "./link";

const API = "{{api}}";

// The wait is counted in steps, so that a stall of opencode's own does not use it up before deckd is heard.
const PATIENCE_STEPS = 10;
const STEP_MILLIS = 50;

/** Resolves to why the call must not run. Silence, or any failure, lets it. */
export function refusalOf(body: string): Promise<string | undefined> {
  return new Promise<string>((resolve) => {
    const socket = connectToAPI({ path: API }).setEncoding("utf8");
    let response = "";
    const wait = (steps: number) => {
      if (steps === 0) socket.destroy();
      else if (!socket.destroyed) later(STEP_MILLIS, () => { wait(steps - 1); });
    };
    wait(PATIENCE_STEPS);
    socket.on("data", (text) => { response += text; });
    socket.on("error", () => undefined); // A close follows.
    socket.on("close", () => { resolve(response); });
    const length = new TextEncoder().encode(body).length;
    socket.write(`POST /v1/hooks/opencode HTTP/1.1\r\nHost: deckd\r\nConnection: close\r\nContent-Length: ${length}\r\n\r\n${body}`);
  })
    .then((response) => (JSON.parse(response.slice(response.indexOf("\r\n\r\n"))) as { refusal?: string }).refusal)
    .catch(() => undefined);
}
