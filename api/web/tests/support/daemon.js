import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { request } from "node:http";
import { delimiter, join, resolve } from "node:path";
import { json } from "node:stream/consumers";

const bin = resolve(process.env.DECKD_TEST_BIN ?? join(import.meta.dirname, "../../../../bin"));

export const tmuxFolder = process.env.PATH.split(delimiter).find((folder) => existsSync(join(folder, "tmux")));

/** A real deckd in a throwaway home. */
export class Daemon {
  // Not os.tmpdir(): on macOS it is too long for a socket's path.
  home = mkdtempSync("/tmp/deckd-web-");
  env = {
    PATH: `${this.home}/bin:/usr/bin:/bin${tmuxFolder ? `:${tmuxFolder}` : ""}`,
    SHELL: "/bin/sh",
    LANG: "C.UTF-8",
    HOME: this.home,
    DECKD_HOME: join(this.home, "deckd"),
    CLAUDE_CONFIG_DIR: join(this.home, "claude"),
    DECKD_LISTEN: "127.0.0.1:0",
    DECKD_MACHINE: "laptop",
    DECKD_ALERTS_DESKTOP: "false",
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
    this.crashTmux();
    this.crashTmux(this.#ownTmuxSocket);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  get #tmuxSocket() {
    return join(this.env.DECKD_HOME, "tmux.sock");
  }

  get #ownTmuxSocket() {
    return join(this.home, "tmux.sock");
  }

  /** Starts a program as the user would, in a tmux that is not deckd's. */
  startInOwnTmux(dir, program) {
    const session = ["new-session", "-d", "-c", dir, join(this.home, "bin", program)];
    execFileSync("tmux", ["-f", "/dev/null", "-S", this.#ownTmuxSocket, ...session], { env: this.env });
  }

  /** Runs a command on the tmux server that this deckd has started. */
  tmux(...args) {
    return execFileSync("tmux", ["-N", "-S", this.#tmuxSocket, ...args], { env: this.env, encoding: "utf8" }).trim();
  }

  /** Kills that server and all in it, as a power cut would. */
  crashTmux(socket = this.#tmuxSocket) {
    if (!existsSync(socket)) return;
    const list = ["-N", "-S", socket, "list-panes", "-a", "-F", "#{pid} -#{pane_pid}"];
    const { stdout } = spawnSync("tmux", list, { env: this.env, encoding: "utf8" });
    // A negative id is a pane's whole process group.
    const ids = new Set(stdout.split(/\s+/).filter(Boolean));
    if (ids.size > 0) spawnSync("/bin/sh", ["-c", 'kill -s KILL -- "$@"', "sh", ...ids]);
  }

  /** Starts a shell in one of deckd's terminals. */
  shell(title, dir = this.home) {
    return this.call("POST", "/v1/sessions", { agent: "shell", title, dir });
  }

  async screen({ id }) {
    return this.call("GET", `/v1/sessions/${id}/screen`);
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
