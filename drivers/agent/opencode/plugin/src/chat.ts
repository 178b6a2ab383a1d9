// A second plugin, only for the servers that deckd starts for chats; see server.go. It is a file by itself.

import { env, exit, stdin } from "node:process";
import type { ChatHooks, Config, Permission } from "./opencode";

/** One line on standard input. deckd reloads the folder after a new one. */
interface Brief {
  instructions?: string;
  folders?: string[];
  access?: "ask" | "edits" | "yolo" | "read";
  tools?: string;
}

let brief: Brief = {};

function listen(): Promise<void> {
  // The server has read its password. With it, the agent's own commands could answer its requests.
  delete env.OPENCODE_SERVER_PASSWORD;
  delete env.DECKD_OPENCODE_CHAT;
  return new Promise((resolve) => {
    let partial = "";
    stdin.setEncoding("utf8").on("close", () => exit(0)).on("data", (text) => {
      const lines = (partial + text).split("\n");
      partial = lines.pop() ?? "";
      for (const line of lines) brief = JSON.parse(line) as Brief;
      if (lines.length > 0) resolve();
    });
  });
}

/** Nothing in an opencode that the chat's agent runs. */
const briefed = env.DECKD_OPENCODE_CHAT ? listen() : undefined;

function patterns(rule: Permission[string]): Record<string, string> {
  return typeof rule === "string" ? { "*": rule } : { ...rule };
}

/** Leaves a reader the tools that read, with the user's denials. Each command asks, so that none runs without deckd's word. */
function confine(config: Config): void {
  const denied = (tool: string) => Object.fromEntries(Object.entries(patterns(config.permission?.[tool])).filter(([, action]) => action === "deny"));
  config.permission = {
    "*": "deny",
    read: { "*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow", ...denied("read") },
    grep: "allow",
    glob: "allow",
    list: "allow",
    invalid: "allow", // It tells the model of a call that is malformed.
    bash: { "*": "ask", ...denied("bash") },
    external_directory: { "*": "ask", ...denied("external_directory") },
  };
  for (const agent of Object.values(config.agent ?? {})) delete agent.permission;
  for (const [name, server] of Object.entries(config.mcp ?? {})) server.enabled = name === brief.tools;
  config.lsp = false; // A language server may run the project's own programs.
  config.experimental = { ...config.experimental, continue_loop_on_deny: true };
}

export const DeckdChat = async (): Promise<Partial<ChatHooks>> => {
  if (!briefed) return {};
  await briefed;
  return {
    config(config) {
      if (brief.access === "read") confine(config);
      if (brief.access && brief.access !== "ask" && config.default_agent === "plan") config.default_agent = "build";
      const permission = (config.permission ??= {});
      for (const folder of brief.folders ?? []) {
        permission.external_directory = { ...patterns(permission.external_directory), [`${folder}/*`]: "allow" };
      }
      if (brief.tools) {
        for (const rules of [permission, ...Object.values(config.agent ?? {}).map((agent) => agent.permission ?? {})]) rules[`${brief.tools}_*`] = "allow";
      }
      return Promise.resolve();
    },
    // opencode adds the AGENTS.md files above a file to its text, even without project settings. The file's own lines are numbered.
    "tool.execute.after"({ tool }, result) {
      if (brief.access === "read" && tool === "read") result.output = result.output.replace(/\n<system-reminder>\n[^]*$/, "");
      return Promise.resolve();
    },
    "experimental.chat.system.transform"(_, { system }) {
      if (brief.instructions) system.push(brief.instructions);
      return Promise.resolve();
    },
    // opencode stores only what a command expands to. No model or terminal shows this part.
    "command.execute.before"({ command, arguments: words }, { parts }) {
      parts.unshift({ type: "text", text: "", synthetic: true, ignored: true, metadata: { deckdCommand: `/${command} ${words}`.trim() } });
      return Promise.resolve();
    },
  };
};
