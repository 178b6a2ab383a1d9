// The plugin itself: opencode's hooks, and the four things that deckd may have it do.

import { refusalOf } from "./gate";
import { claim, conceal, dial, mention, quietly, spill, stamp, takeOpening, type Command, type Opening } from "./link";
import type { Client, Hooks, Info, Provider } from "./opencode";
import { abandon, callBegan, callRefused, gateOf, interrupt, observe, present, prompted, recount, reportFacts, requests, rootOf, servers, sessionOf, sessions, type Session } from "./sessions";

const DONE = 200;
const ACCEPTED = 202;
const GONE = 404;
const BUSY = 409;
const BROKEN = 500;
// `opencode serve` closes idle connections, which fails a POST that reuses one.
const FRESH = { connection: "close" };

/** The client of each folder's latest load. One process can serve many folders, and reload any. */
const clients = new Map<string, Client>();
let version: string | undefined;

async function post({ client }: Session, route: string, id: string, action: string, body?: object): Promise<number> {
  const { response } = await client._client.post({ url: `/${route}/${encodeURIComponent(id)}/${action}`, body, headers: FRESH });
  return response.ok ? DONE : response.status;
}

function asking(root: Session) {
  return [...requests].filter(([, request]) => rootOf(request.session) === root);
}

// An abort alone leaves the session's dialogs on the screen.
async function stop(root: Session): Promise<number> {
  const { turn } = root;
  const dismiss = () => asking(root).map(([id, { session, kind }]) =>
    kind === "question" ? post(session, kind, id, "reject") : post(session, kind, id, "reply", { reply: "reject" }));
  interrupt(root);
  const [status] = await Promise.all([post(root, "session", root.id, "abort"), ...dismiss()]);
  if (root.turn === turn) await Promise.all(dismiss());
  return status;
}

async function prompt(session: Session, id: string | undefined, text: string, steer?: boolean, chosen?: string): Promise<number> {
  if ((session.turn && !steer) || asking(session).length > 0 || Date.now() < (session.clearsUntil ?? 0)) return BUSY;
  // Without these, opencode would fall back to its default agent, and so leave plan mode.
  const { agent, model } = session.info ?? {};
  const status = await post(session, "session", session.id, "prompt_async", {
    agent: chosen ?? agent, // A change in the terminal reaches the session only with its next prompt.
    model: model && { providerID: model.providerID, modelID: model.id },
    variant: model?.variant === "default" ? undefined : model?.variant,
    parts: [{ type: "text", text, metadata: { deckd: id } }],
  });
  return status === DONE ? ACCEPTED : status;
}

async function perform(command: Extract<Command, { id: string }>): Promise<number> {
  const session = "request" in command ? requests.get(command.request)?.session : "session" in command && sessions.get(command.session);
  if (!session) return GONE;
  switch (command.op) {
    case "permit":
      return post(session, "permission", command.request, "reply", { reply: command.reply, message: command.text });
    case "answer":
      return post(session, "question", command.request, "reply", { answers: command.answers });
    case "send":
      return prompt(session, command.id, command.text, command.steer, command.agent);
    case "stop":
      return stop(session);
    default:
      return BROKEN;
  }
}

async function obey(command: Command): Promise<void> {
  if (command.op === "hello") {
    mention(stamp({ type: "hello", version }));
    recount();
  } else {
    mention(stamp({ type: "result", command: command.id, status: await perform(command).catch(() => BROKEN) }));
  }
}

/** The session that `--continue` opens. */
async function latest(client: Client): Promise<Info | undefined> {
  const all = (await client._client.get({ url: "/session" })).data as Info[];
  return all.filter((info) => !info.parentID).sort((a, b) => b.time.updated - a.time.updated)[0];
}

async function open(client: Client, opening: Opening | undefined): Promise<void> {
  if (!opening?.session && !opening?.latest) return;
  const info = opening.session ? ((await client._client.get({ url: `/session/${opening.session}` })).data as Info | undefined) : await latest(client);
  if (!info) return;
  const [providerID = "", ...model] = opening.model?.split("/") ?? [];
  const session = sessionOf(info.id, client);
  session.info ??= { ...info, agent: opening.agent ?? info.agent, model: opening.model ? { providerID, id: model.join("/") } : info.model };
  present(session);
  if (opening.prompt) await prompt(session, undefined, opening.prompt);
}

function concealKeys(provider: Provider): void {
  conceal(provider.key);
  conceal(provider.options?.apiKey);
}

export const Deckd = ({ client, directory }: { client: Client; directory: string }): Partial<Hooks> => {
  if (!claim()) return {};
  if (clients.size === 0) {
    void quietly(() => open(client, takeOpening()));
    void quietly(() => { dial(obey); });
    void quietly(async () => {
      version = ((await client._client.get({ url: "/global/health" })).data as { version?: string } | undefined)?.version;
      mention(stamp({ type: "hello", version }));
    });
  }
  clients.set(directory, client);
  const hook = <Args extends unknown[]>(work: (...args: Args) => void) => (...args: Args) =>
    quietly(() => { if (clients.get(directory) === client) work(...args); });

  return {
    config: hook((config) => {
      Object.values(config.provider ?? {}).forEach(concealKeys);
      for (const server of Object.keys(config.mcp ?? {})) servers.add(server);
    }),
    event: hook(({ event }) => { observe(event, client); }),
    "chat.message": hook(({ sessionID }, { message, parts }) => { prompted(sessionOf(sessionID, client), message.id, parts); }),
    "chat.params": hook(({ sessionID, agent, provider, model }) => {
      concealKeys(provider);
      const session = sessionOf(sessionID, client);
      if (agent !== session.info?.agent) return; // Titles and summaries can have models of their own.
      session.window = model.limit.context;
      reportFacts(session);
    }),
    "tool.execute.before": async ({ sessionID, callID, tool }, { args }) => {
      let refusal: string | undefined;
      await quietly(async () => {
        const session = sessionOf(sessionID, clients.get(directory) ?? client);
        callBegan(session, callID, tool, args);
        refusal = await refusalOf(gateOf(session, callID, tool, args, directory));
        if (refusal) callRefused(session, callID);
      });
      if (refusal) throw new Error(refusal); // The model gets it as the call's result.
    },
    // opencode exits, or reloads the folder. Either way its turns are over, with no event to say so.
    dispose: hook(() => {
      const own = [...sessions.values()].filter((session) => session.client === client);
      spill(...own.flatMap(asking).map(([, request]) => request.record));
      own.forEach(interrupt);
      own.forEach(abandon);
      spill();
    }),
  };
};
