import { sentence } from "../text/format";
import { type Code, type Error as ErrorBody, type Operations, routes } from "./schema.gen";
import { forWorker, fromWorker, workerNamedIn } from "./taskIds";
import { certificate, dropToken, token } from "./token";

export type Operation = keyof Operations;

export const deadline = 10_000;

/** deckd answered, and said no. Any other failure leaves open whether a command arrived. */
export class Refusal extends Error {
  readonly code: Code;

  constructor(body: ErrorBody) {
    super(body.error);
    this.code = body.code;
  }
}

/** The browser said no, in a sentence for the person. */
export class BrowserRefusal extends Error {}

interface Input<Op extends Operation> {
  params?: Operations[Op]["params"];
  body?: Operations[Op]["body"];
  /** Makes a repeat of the command return the first outcome. */
  key?: string;
  /** The worker that is to perform it. A call that names a session, a request or a task finds its own. */
  machine?: string;
  bearer?: string | null;
  /** Takes the place of the usual deadline, for a call that lasts as long as a scan. */
  signal?: AbortSignal;
}

/** The signal of a long command that nothing cancels. */
export const noDeadline = new AbortController().signal;

export function urlOf<Op extends Operation>(op: Op, params?: Operations[Op]["params"]): URL {
  let path: string = routes[op].path;
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries<string | number | boolean | undefined>(
    (params ?? {}) as Record<string, string>,
  )) {
    if (value === undefined) continue;
    if (path.includes(`{${name}}`)) path = path.replace(`{${name}}`, encodeURIComponent(value));
    else query.set(name, String(value));
  }
  const url = new URL(path, location.origin);
  url.search = query.toString();
  return url;
}

export function socketUrlOf<Op extends Operation>(op: Op, params: Operations[Op]["params"]): URL {
  const url = urlOf(op, params);
  url.protocol = url.protocol.replace("http", "ws");
  return url;
}

export async function call<Op extends Operation>(op: Op, input: Input<Op> = {}): Promise<Operations[Op]["result"]> {
  if (!routes[op].path.startsWith("/v1/tasks")) return perform(op, input);
  const { params, body } = input;
  const machine = workerNamedIn(params as object) || workerNamedIn(body as object) || input.machine;
  if (!machine) return perform(op, input);
  const there = { ...input, machine, params: forWorker(params, machine), body: forWorker(body, machine) };
  return fromWorker(await perform(op, there), machine);
}

async function perform<Op extends Operation>(op: Op, input: Input<Op>): Promise<Operations[Op]["result"]> {
  const { params, body, key, machine, bearer = token.peek(), signal = AbortSignal.timeout(deadline) } = input;
  const isBytes = body instanceof Blob;
  const headers = new Headers({ "Content-Type": isBytes ? "application/octet-stream" : "application/json" });
  if (bearer) headers.set("Authorization", `Bearer ${bearer}`);
  if (key) headers.set("Idempotency-Key", key);
  const url = urlOf(op, params);
  if (machine) url.searchParams.set("machine", machine);
  const response = await fetch(url, {
    method: routes[op].method,
    headers,
    body: isBytes ? body : body && JSON.stringify(body),
    credentials: bearer === certificate ? "same-origin" : "omit",
    cache: "no-store",
    signal,
  });
  const isFile = response.ok && (op === "backup" || op === "exportMarkdown" || op === "previewHardware");
  const result: unknown = await (isFile ? response.blob() : response.json());
  if (response.ok) return result;
  // A proxy's own error, which has no code, says nothing of what deckd did.
  if (response.status >= 500 && !(result as Partial<ErrorBody>).code) throw new Error(response.statusText);
  if (response.status === 401 && bearer) dropToken(bearer);
  throw new Refusal(result as ErrorBody);
}

export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Puts a failed call into a sentence. */
export function explain(failure: unknown): string {
  if (failure instanceof BrowserRefusal) return failure.message;
  if (!(failure instanceof Refusal)) return "deckd cannot be reached.";
  return sentence(failure.message);
}
