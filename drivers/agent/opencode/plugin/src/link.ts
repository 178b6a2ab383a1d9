// The way to deckd: JSON lines on its socket, each kept until deckd has committed it, or else its spool.

import * as fs from "node:fs";
import { connect, type Socket } from "node:net";
import { env, pid } from "node:process";
import { setTimeout } from "node:timers";

const SOCKET = "{{socket}}";
const SPOOL = "{{spool}}";

// Well within the three seconds for which a restarted deckd keeps a request open.
const RECONNECT_MILLIS = 500;
const MAX_UNACKNOWLEDGED = 4 << 20;
const MAX_SPOOL = 64 << 20;
// More of a text's start than deckd keeps, so that deckd sees that it was cut.
const TEXT_HEAD = 65 << 10;
const TEXT_TAIL = 4 << 10;
// Local providers take words such as "ollama" for a key.
const MIN_SECRET = 12;

export interface Stamped {
  id: string;
  at: number;
  json: string;
  /** A record that deckd must have first. It is spooled along. */
  cause?: Stamped;
}

/** Everything that deckd can ask for. */
export type Command =
  | { op: "hello" }
  | { op: "ack"; id: string }
  | { op: "permit"; id: string; request: string; reply: string; text?: string }
  | { op: "answer"; id: string; request: string; answers: string[][] }
  | { op: "send"; id: string; session: string; text: string; steer?: boolean; agent?: string }
  | { op: "stop"; id: string; session: string };

const run = Math.random().toString(36).slice(2);
const secrets = new Set<string>();
const unacknowledged = new Map<string, Stamped>();
let unacknowledgedSize = 0;
let clock = 0;
let greeted: Socket | undefined;

/** deckd's own terminals name this plugin, which setup may have installed too. The first copy to ask does the work. */
export function claim(): boolean {
  const claims = globalThis as Record<symbol, string | undefined>;
  return (claims[Symbol.for(SOCKET)] ??= run) === run;
}

/** What a terminal that deckd has started shows; see launch.go. */
export interface Opening {
  socket: string;
  session?: string;
  latest?: boolean;
  agent?: string;
  model?: string;
  prompt?: string;
}

/** It is taken out of the environment, where an opencode that this one runs would find it. */
export function takeOpening(): Opening | undefined {
  const opening = JSON.parse(env.DECKD_OPENCODE_OPENING ?? "{}") as Opening;
  if (opening.socket !== SOCKET) return undefined;
  delete env.DECKD_OPENCODE_OPENING;
  return opening;
}

/** Nothing that goes wrong here may reach opencode or its screen. */
export function quietly(work: () => unknown): Promise<void> {
  return new Promise((resolve) => { resolve(work()); }).then(() => undefined, () => undefined);
}

export function later(millis: number, work: () => void): void {
  setTimeout(() => void quietly(work), millis).unref();
}

/** Blanks a key wherever it turns up: a provider's error can quote it, and so can a model. */
export function conceal(secret: unknown): void {
  if (typeof secret === "string" && secret.length >= MIN_SECRET) secrets.add(secret);
}

export function concealed(text: string): string {
  for (const secret of secrets) text = text.replaceAll(secret, "[provider key]");
  return text;
}

export function fit(whole: string): string {
  const text = concealed(whole);
  return text.length > TEXT_HEAD + TEXT_TAIL ? `${text.slice(0, TEXT_HEAD)}…${text.slice(-TEXT_TAIL)}` : text;
}

/** Gives a record its time in microseconds, and the id under which it counts once. */
export function stamp(fields: object, name?: string): Stamped {
  const now = Date.now() * 1000;
  const at = (clock = now <= clock && clock - now < 1e6 ? clock + 1 : now);
  const id = `0-${name ?? `${at.toString(36)}-${run}`}`;
  const json = JSON.stringify({ ...fields, id, at }, (_, value: unknown) => (typeof value === "string" ? fit(value) : value));
  return { id, at, json };
}

/** Sends a record that means nothing later, or that is repeated on the next connection. */
export function mention(record: Stamped): void {
  greeted?.write(`${record.json}\n`);
}

export function send(record: Stamped): void {
  unacknowledged.set(record.id, record);
  unacknowledgedSize += sizeOf(record);
  if (greeted && unacknowledgedSize <= MAX_UNACKNOWLEDGED) {
    mention(record);
    return;
  }
  greeted?.destroy(); // deckd is frozen.
  greeted = undefined;
  spill();
}

function sizeOf(record: Stamped): number {
  return record.json.length + (record.cause?.json.length ?? 0);
}

/** Moves all that is unacknowledged to the spool. */
export function spill(...more: Stamped[]): void {
  const records = [...unacknowledged.values(), ...more].flatMap((record) => (record.cause ? [record.cause, record] : [record]));
  unacknowledged.clear();
  unacknowledgedSize = 0;
  void quietly(() => {
    if (records.length === 0 || !fs.existsSync(import.meta.filename)) return; // Uninstalled: leave no files behind.
    fs.mkdirSync(SPOOL, { recursive: true, mode: 0o700 });
    const lines = records.map(({ id, at, json }) => `\nopencode\t${id}\t${at}\t${pid}\t0\t\t${json}\n`).join("");
    for (let attempt = 0; attempt < 5; attempt++) {
      if (append(`${SPOOL}/events`, lines)) return;
    }
    fs.appendFileSync(`${SPOOL}/lost`, ".".repeat(records.length), { mode: 0o600 });
  });
}

// There is no flock here. If deckd took the file meanwhile, it may have missed the lines, so they go again.
function append(path: string, lines: string): boolean {
  const file = fs.openSync(path, "a", 0o600);
  try {
    const { ino, size } = fs.fstatSync(file);
    if (size + lines.length > MAX_SPOOL) return false;
    fs.appendFileSync(file, lines);
    return fs.statSync(path, { throwIfNoEntry: false })?.ino === ino;
  } finally {
    fs.closeSync(file);
  }
}

/** Stays connected for as long as opencode runs, and never keeps it running. */
export function dial(obey: (command: Command) => unknown): void {
  const socket = connect({ path: SOCKET }).setEncoding("utf8").unref();
  let partial = "";
  const take = (line: string) => {
    const command = JSON.parse(line) as Command;
    if (command.op === "hello") greeted = socket;
    if (command.op !== "ack") return obey(command);
    const record = unacknowledged.get(command.id);
    unacknowledgedSize -= record ? sizeOf(record) : 0;
    return unacknowledged.delete(command.id);
  };
  socket.on("data", (text) => {
    const lines = (partial + text).split("\n");
    partial = lines.pop() ?? "";
    for (const line of lines) void quietly(() => take(line));
    if (partial.length > MAX_UNACKNOWLEDGED) socket.destroy();
  });
  socket.on("error", () => undefined); // A close follows.
  socket.on("close", () => {
    greeted = undefined;
    spill();
    later(RECONNECT_MILLIS, () => { dial(obey); });
  });
}
