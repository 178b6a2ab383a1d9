// Follows opencode's sessions. Each record is whole in itself, since deckd can restart between any two,
// and holds only the fields that are named here.

import { isMainThread } from "node:worker_threads";
import { concealed, fit, later, mention, send, stamp, type Stamped } from "./link";
import type { Asked, BusEvent, Client, Failure, Info, Input, Message, Part, Status, Tokens } from "./opencode";

const MAX_SESSIONS = 512;
const MAX_PROMPTS = 16;
const SECOND_IDLE_MILLIS = 750;
const CLEANUP_MILLIS = 5000;
const START_MILLIS = 30_000;
const SUMMARY_KEYS = ["command", "filePath", "pattern", "url", "query", "description", "name", "path", "workdir"];
const ABORTED = { name: "MessageAbortedError" };

interface Turn {
  prompted?: boolean;
  /** The model's latest response. */
  step?: { id: string; compacts: boolean; open: boolean };
  reply?: string;
  error?: { name: string; message?: string; status?: number };
  /** It would have gone on, had nobody stopped it. */
  unfinished?: boolean;
  refused?: boolean;
  retrying?: boolean;
  /** Unset until opencode has given the turn a status. */
  idling?: boolean;
  calls: Map<string, { id: string; tool: string; input: Input; blocked?: boolean }>;
}

export interface Session {
  id: string;
  client: Client;
  info?: Info;
  /** The facts that deckd has, once the session is on its board. */
  shown?: string;
  turn?: Turn;
  /** It has replied, and its subagents will wake it. */
  paused?: boolean;
  failed?: boolean;
  endedAt?: number;
  /** Until then, or its next idle, opencode is still clearing up a turn, and would store a prompt without running it. */
  clearsUntil?: number;
  /** Prompts that have not started a turn yet. Some never do. */
  prompts: object[];
  /** The id of its latest event. */
  heard?: string;
  tokens?: Tokens;
  window?: number;
}

export const sessions = new Map<string, Session>();
export const requests = new Map<string, { session: Session; kind: string; call?: string; record: Stamped }>();

export function sessionOf(id: string, client: Client): Session {
  const session = sessions.get(id) ?? { id, client, prompts: [] };
  session.client = client;
  sessions.delete(id); // The map is in order of use.
  sessions.set(id, session);
  const oldest = sessions.size > MAX_SESSIONS && [...sessions.values()].find(rests);
  if (oldest) forget(oldest, "crowded out");
  return session;
}

function rests(session: Session): boolean {
  return !session.turn && !session.paused;
}

export function rootOf(session: Session): Session {
  const parent = sessions.get(session.info?.parentID ?? "");
  return parent ? rootOf(parent) : session;
}

function workers(root: Session): Session[] {
  return [...sessions.values()].filter((other) => other !== root && other.turn && rootOf(other) === root);
}

function describe({ id, info }: Session) {
  return { id, title: info?.title, agent: info?.agent };
}

function factsOf({ info, tokens, window }: Session) {
  const used = tokens && tokens.input + tokens.output + tokens.reasoning + tokens.cache.read + tokens.cache.write;
  return { directory: info?.directory, title: info?.title, agent: info?.agent, model: info?.model?.id, variant: info?.model?.variant, used, window };
}

function recordOf(session: Session, type: string, fields: object, name?: string): Stamped {
  const root = rootOf(session);
  return stamp({ type, session: root.id, subagent: root === session ? undefined : describe(session), ...fields }, name);
}

function show(root: Session): void {
  // Only the terminal interface runs its server in a worker, and it shows one session at a time.
  if (!root.shown && !isMainThread) {
    for (const other of sessions.values()) if (other.shown && rests(other)) forget(other, "left");
  }
  root.shown = JSON.stringify(factsOf(root));
  send(recordOf(root, "start", { facts: factsOf(root) }));
}

/** Shows a session that has had no prompt in this process. */
export function present(root: Session): void {
  if (root.shown) return;
  show(root);
  report(root, "idle");
}

function report(session: Session, type: string, fields: object = {}): void {
  const root = rootOf(session);
  if (!root.info) return; // It could still turn out to be a subagent.
  if (!root.shown) show(root);
  send(recordOf(session, type, fields));
}

export function reportFacts(session: Session): void {
  const facts = factsOf(session);
  if (!session.shown || session.shown === JSON.stringify(facts)) return;
  session.shown = JSON.stringify(facts);
  report(session, "facts", { facts });
}

function forget(session: Session, why: string): void {
  if (session.shown) report(session, "end", { why });
  dropRequests(session);
  sessions.delete(session.id);
}

function dropRequests(session: Session): void {
  for (const [id, request] of requests) if (request.session === session) requests.delete(id);
}

/** Tells a deckd that has just connected how things stand. */
export function recount(): void {
  for (const root of sessions.values()) {
    if (!root.shown) continue;
    mention(recordOf(root, "start", { facts: factsOf(root) }));
    const asked = [...requests.values()].filter((request) => rootOf(request.session) === root);
    if (asked.length === 0) mention(recordOf(root, rests(root) ? "idle" : "busy", {}));
    for (const request of asked) mention(request.record);
  }
}

export function prompted(session: Session, key: string, parts: Part[]): void {
  const texts = parts.filter((part) => part.type === "text" && !part.synthetic);
  const typed = parts.some((part) => !part.synthetic);
  const prompt = { key, typed, text: fit(texts.map((part) => part.text).join("\n")), message: texts[0]?.metadata?.deckd };
  session.prompts = [...session.prompts.slice(-MAX_PROMPTS), prompt];
}

function reportPrompts(session: Session, turn: Turn): void {
  for (const prompt of session.prompts.splice(0)) {
    turn.prompted = turn.unfinished = true;
    if (rootOf(session) === session) report(session, "prompt", prompt);
  }
}

function begin(session: Session): Turn {
  const turn = { calls: new Map() };
  Object.assign(session, { turn, paused: false, failed: false, clearsUntil: 0 });
  const root = rootOf(session) === session;
  if (root && session.info) show(session); // Each time, since another process may have had the session meanwhile.
  if (!root || session.prompts.length === 0) report(session, "busy");
  reportPrompts(session, turn);
  return turn;
}

/** A call that starts a subagent in the background returns before that is busy, and the parent can reply in between. */
function expectSubagent(id: string, calledAt: number): void {
  const subagent = sessions.get(id);
  if (!subagent || rootOf(subagent) === subagent || subagent.turn || (subagent.endedAt ?? 0) >= calledAt) return;
  const turn = begin(subagent);
  later(START_MILLIS, () => { if (subagent.turn === turn && turn.idling === undefined) finish(subagent); });
}

export function interrupt(session: Session): void {
  if (session.turn) session.turn.error ??= ABORTED;
}

/** Ends a turn that opencode has yet to clear up. */
export function abandon(session: Session): void {
  if (session.turn) session.clearsUntil = Date.now() + CLEANUP_MILLIS;
  finish(session);
}

function finish(session: Session): void {
  if (rests(session)) return;
  const { prompted, reply, error, unfinished, refused } = session.turn ?? ({ error: ABORTED } as Partial<Turn>);
  if (error?.name === ABORTED.name) workers(session).forEach(finish);
  const remaining = workers(session).map(describe);
  report(session, "idle", { prompted, text: reply, error, unfinished: refused === true || unfinished, remaining, heard: session.heard });
  Object.assign(session, { turn: undefined, paused: remaining.length > 0, failed: Boolean(error), endedAt: Date.now() });
  dropRequests(session);
  const root = rootOf(session);
  // A subagent that was cancelled wakes nobody.
  const forsaken = () => root.paused === true && workers(root).length === 0;
  if (forsaken()) later(CLEANUP_MILLIS, () => { if (forsaken()) finish(root); });
}

function onStatus(session: Session, { type, attempt, message }: Status): void {
  const { turn } = session;
  if (turn) turn.idling = type === "idle";
  if (type === "idle" && turn?.step?.open) {
    // After an error or an abort opencode says idle twice, and tells in between how its calls ended.
    later(SECOND_IDLE_MILLIS, () => { if (session.turn === turn && turn.idling) abandon(session); });
  } else if (type === "idle" && Date.now() < (session.clearsUntil ?? 0)) {
    session.clearsUntil = 0;
  } else if (type === "idle") {
    finish(session);
  } else if (!turn) {
    begin(session);
  } else if (type === "retry") {
    turn.retrying = true;
    report(session, "retry", { attempt, text: message });
  } else if (type !== "busy") {
    report(session, `status ${type}`);
  }
}

function onError(session: Session, { name, data }: Failure): void {
  const error = { name, message: data?.message, status: data?.statusCode };
  if (session.turn) {
    session.turn.error ??= error;
  } else if (session.shown && !session.failed && name !== ABORTED.name) {
    session.failed = true; // A failure outside a response is announced after its idle, or with none.
    report(session, "idle", { error, heard: session.heard });
  }
}

// A fork copies old messages, and pruning rewrites them; so only what begins within a turn counts.
function onResponse(session: Session, turn: Turn, { id, summary, tokens, time, finish, structured }: Message): void {
  if (id !== turn.step?.id && !time.completed) {
    turn.step = { id, compacts: summary === true, open: true };
    Object.assign(turn, { error: undefined, refused: false });
    if (turn.step.compacts) report(session, "compacting");
  }
  const { step } = turn;
  if (id !== step?.id || !step.open) return;
  step.open = !time.completed;
  turn.unfinished = (!finish || finish === "tool-calls") && structured === undefined;
  if (step.compacts && !step.open) report(session, "compacted");
  if (step.compacts || !tokens?.output) return;
  session.tokens = tokens;
  reportFacts(session);
}

export function callRefused(session: Session, callID: string): void {
  const call = session.turn?.calls.get(callID);
  if (call) call.blocked = true;
}

export function callBegan(session: Session, callID: string, tool: string, input: Input): void {
  const { turn } = session;
  if (!turn || turn.calls.has(callID)) return;
  const id = `${turn.step?.id ?? ""}:${callID}`; // Some providers number the calls of each response anew.
  turn.calls.set(callID, { id, tool, input });
  report(session, "call", { call: callOf(id, tool, input), facts: { directory: session.info?.directory } });
}

/** The MCP servers of all folders. opencode names each tool after its server, with no mark in between. */
export const servers = new Set<string>();

function callOf(id: string | undefined, tool: string | undefined, input: Input = {}) {
  const prefixes = [...servers].map((server) => server.replace(/[^\w-]/g, "_"));
  const mcp = prefixes.flatMap((server) => (tool?.startsWith(`${server}_`) ? [`${server}/${tool.slice(server.length + 1)}`] : []));
  return { id, tool, input: strings(input, SUMMARY_KEYS), patched: patchedFiles(input), mcp: mcp.length > 0 ? mcp : undefined };
}

/** What the gate asks. Nothing of it is cut, since a rule may match any part. */
export function gateOf(session: Session, callID: string, tool: string, input: Input, directory: string): string {
  const root = rootOf(session);
  const call = callOf(session.turn?.calls.get(callID)?.id, tool, input);
  const subagent = root === session ? undefined : describe(session);
  return concealed(JSON.stringify({ type: "gate", session: root.id, subagent, call, facts: { directory } }));
}

function patchedFiles({ patchText }: Input): string[] | undefined {
  if (typeof patchText !== "string") return undefined;
  return Array.from(patchText.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm), ([, file = ""]) => file.trim());
}

function strings(from: Input | undefined, keys: string[]): Input {
  return Object.fromEntries(keys.filter((key) => typeof from?.[key] === "string").map((key) => [key, from?.[key]]));
}

function onPart(session: Session, turn: Turn, part: Part): void {
  if (part.messageID !== turn.step?.id) return;
  if (turn.retrying) report(session, "retried");
  turn.retrying = false;
  if (part.type === "text" && part.text && !turn.step.compacts) turn.reply = fit(part.text);
  if (part.type !== "tool") return;
  const { status, input, metadata, time } = part.state;
  const call = turn.calls.get(part.callID);
  if (status === "running") {
    callBegan(session, part.callID, part.tool, input);
  } else if (status !== "pending" && call) {
    turn.calls.delete(part.callID);
    const millis = time?.end && time.end - time.start;
    report(session, "called", { call: { id: call.id, status, blocked: call.blocked, exit: metadata?.exit, millis } });
    if (metadata?.background && metadata.sessionId && time) expectSubagent(metadata.sessionId, time.start);
  }
}

function onAsked(session: Session, kind: string, { id, permission, patterns, always, metadata, questions, tool }: Asked): void {
  const call = session.turn?.calls.get(tool?.callID ?? "");
  if (call) call.blocked = true;
  const details = { ...strings(call?.input, ["description", "workdir"]), ...strings(metadata, ["command", "filepath", "diff"]) };
  const request = {
    id, permission, patterns, always, ...details,
    directory: session.info?.directory,
    files: metadata?.files?.flatMap((file) => [file.filePath, file.movePath ?? file.filePath]),
    input: questions || metadata?.diff || metadata?.command ? undefined : JSON.stringify(call?.input ?? metadata?.input),
    questions: questions?.map(({ question, header, multiple, options }) => ({
      text: question, header, multiple, options: options.map(({ label, description }) => ({ label, description })),
    })),
  };
  const record = recordOf(session, "asked", { request, call: callOf(call?.id, call?.tool, call?.input) }, id);
  requests.set(id, { session, kind, call: tool?.callID, record });
  mention(record); // Not spooled while it waits: deckd would take it for one that can no longer be answered.
}

function onReplied(session: Session, id: string, reply: string, answers?: string[][]): void {
  const request = requests.get(id);
  if (!request) return;
  requests.delete(id);
  const call = session.turn?.calls.get(request.call ?? "");
  if (call) call.blocked = reply === "reject";
  if (session.turn && reply === "reject") session.turn.refused = true;
  send({ ...recordOf(session, "replied", { request: { id, reply, answers } }), cause: request.record });
}

export function observe({ id, type, properties }: BusEvent, client: Client): void {
  if (!properties.sessionID) return;
  const session = sessionOf(properties.sessionID, client);
  const { turn } = session;
  session.heard = id;
  switch (type) {
    case "session.created":
    case "session.updated":
      session.info = properties.info;
      reportFacts(session);
      if (turn) reportPrompts(session, turn); // opencode touches a session once it has stored a prompt.
      else if (properties.info.time.archived) forget(session, "archived");
      break;
    case "session.deleted":
      forget(session, "deleted");
      break;
    case "session.status":
      onStatus(session, properties.status);
      break;
    case "session.error":
      if (properties.error) onError(session, properties.error);
      break;
    case "message.updated":
      if (turn && properties.info.role === "assistant") onResponse(session, turn, properties.info);
      break;
    case "message.part.updated":
      if (turn) onPart(session, turn, properties.part);
      break;
    case "permission.asked":
    case "question.asked":
      onAsked(session, type === "question.asked" ? "question" : "permission", properties);
      break;
    case "permission.replied":
    case "question.replied":
    case "question.rejected":
      onReplied(session, properties.requestID, properties.reply ?? (properties.answers ? "once" : "reject"), properties.answers);
  }
}
