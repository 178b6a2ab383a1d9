// What the plugin reads of opencode's own objects.

export interface Client {
  // The public client has no routes for questions, and none for a denial with a reason.
  _client: Record<"get" | "post", (call: { url: string; body?: object; headers?: object }) => Promise<{ data?: unknown; response: Response }>>;
}

export interface Info {
  id: string;
  parentID?: string;
  directory: string;
  title: string;
  agent?: string;
  model?: { id: string; providerID: string; variant?: string };
  time: { updated: number; archived?: number };
}

export interface Tokens {
  input: number;
  output: number;
  reasoning: number;
  cache: { read: number; write: number };
}

export interface Message {
  id: string;
  role: string;
  summary?: unknown;
  finish?: string;
  structured?: unknown;
  tokens?: Tokens;
  time: { completed?: number };
}

export type Input = Record<string, unknown>;

export interface Part {
  type: string;
  messageID: string;
  text?: string;
  synthetic?: boolean;
  metadata?: { deckd?: string };
  tool: string;
  callID: string;
  state: { status: string; input: Input; metadata?: { exit?: number | null; background?: boolean; sessionId?: string }; time?: { start: number; end?: number } };
}

export interface Asked {
  id: string;
  permission?: string;
  patterns?: string[];
  always?: string[];
  metadata?: Input & { files?: { filePath: string; movePath?: string }[] };
  questions?: { question: string; header: string; multiple?: boolean; options: { label: string; description: string }[] }[];
  tool?: { callID: string };
}

export interface Status {
  type: string;
  attempt?: number;
  message?: string;
}

export interface Failure {
  name: string;
  data?: { message?: string; statusCode?: number };
}

type On<Type, Properties> = { id: string; type: Type; properties: Properties & { sessionID?: string } };

export type BusEvent =
  | On<"session.created" | "session.updated" | "session.deleted", { info: Info }>
  | On<"session.status", { status: Status }>
  | On<"session.error", { error?: Failure }>
  | On<"message.updated", { info: Message }>
  | On<"message.part.updated", { part: Part }>
  | On<"permission.asked" | "question.asked", Asked>
  | On<"permission.replied" | "question.replied" | "question.rejected", { requestID: string; reply?: string; answers?: string[][] }>;

export interface Provider {
  key?: unknown;
  options?: { apiKey?: unknown };
}

/** An action for each tool, or for each of its patterns. The last that matches holds. */
export type Permission = Record<string, string | Record<string, string> | undefined>;

export interface Config {
  permission?: Permission;
  agent?: Record<string, { permission?: Permission }>;
  default_agent?: string;
  mcp?: Record<string, { enabled?: boolean }>;
  lsp?: unknown;
  experimental?: object;
}

export interface ChatHooks {
  config(config: Config): Promise<void>;
  "tool.execute.after"(input: { tool: string }, output: { output: string }): Promise<void>;
  "experimental.chat.system.transform"(input: unknown, output: { system: string[] }): Promise<void>;
  "command.execute.before"(input: { command: string; arguments: string }, output: { parts: object[] }): Promise<void>;
}

export interface Hooks {
  config(config: { provider?: Record<string, Provider>; mcp?: object }): Promise<void>;
  event(input: { event: BusEvent }): Promise<void>;
  "chat.message"(input: { sessionID: string }, output: { message: { id: string }; parts: Part[] }): Promise<void>;
  "chat.params"(input: { sessionID: string; agent: string; provider: Provider; model: { limit: { context: number } } }): Promise<void>;
  "tool.execute.before"(input: { sessionID: string; callID: string; tool: string }, output: { args: Input }): Promise<void>;
  dispose(): Promise<void>;
}
