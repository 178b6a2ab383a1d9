import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { request } from "node:http";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";

const bin = resolve(process.env.DECKD_TEST_BIN ?? join(import.meta.dirname, "../../../../bin"));

/** A real deckd in a throwaway home. */
export class Daemon {
  // Not os.tmpdir(): on macOS it is too long for a socket's path.
  home = mkdtempSync("/tmp/deckd-web-");
  env = {
    PATH: "/usr/bin:/bin",
    HOME: this.home,
    DECKD_HOME: join(this.home, "deckd"),
    CLAUDE_CONFIG_DIR: join(this.home, "claude"),
    DECKD_LISTEN: "127.0.0.1:0",
    DECKD_MACHINE: "laptop",
  };
  #children = new Set();
  #process;

  spawn(program, args, env = {}) {
    const child = spawn(join(bin, program), args, { env: { ...this.env, ...env } });
    this.#children.add(child);
    child.on("exit", () => this.#children.delete(child));
    return child;
  }

  /** Starts deckd, on the same port as before if it has run already. */
  async start() {
    mkdirSync(this.env.CLAUDE_CONFIG_DIR, { recursive: true });
    const deckd = (this.#process = this.spawn("deckd", []));
    await new Promise((ready, fail) => {
      let complaint = "";
      deckd.stderr.on("data", (text) => (complaint += text));
      deckd.stdout.on("data", ready);
      deckd.on("error", (error) => fail(new Error(`${error.message}; run make build`)));
      deckd.on("close", () => fail(new Error(`deckd did not start: ${complaint}`)));
    });
    this.url = (await this.call("GET", "/v1/status")).url;
    this.env.DECKD_LISTEN = new URL(this.url).host;
  }

  async kill() {
    this.#process.kill("SIGKILL");
    await once(this.#process, "exit");
  }

  async remove() {
    await Promise.all([...this.#children].map((child) => child.kill("SIGKILL") && once(child, "exit")));
    rmSync(this.home, { recursive: true, force: true });
  }

  /** Calls the API as the owner. */
  async call(method, path, body) {
    const socketPath = join(this.env.DECKD_HOME, "deckd.sock");
    const sent = request({ socketPath, method, path, agent: false, headers: { "Content-Type": "application/json" } });
    sent.end(body && JSON.stringify(body));
    const [response] = await once(sent, "response");
    const result = await json(response);
    if (response.statusCode !== 200) throw new Error(`${method} ${path}: ${result.error}`);
    return result;
  }

  async loginLink(scope) {
    return (await this.call("POST", "/v1/logins", { scope })).url;
  }

  /** Answers the one open request of an agent, as another device would. */
  async answer(agent, answer) {
    const open = await this.call("GET", "/v1/requests");
    const { id } = open.find(({ session }) => session === agent.id);
    return this.call("POST", `/v1/requests/${id}/answer`, answer);
  }
}
