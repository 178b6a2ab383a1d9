// A second plugin, only for the servers that deckd starts for chats; see server.go. It is a file by itself.

import { env, exit, stdin } from "node:process";
import type { ChatHooks } from "./opencode";

/** One line on standard input. deckd reloads the folder after a new one. */
interface Brief {
  instructions?: string;
  folders?: string[];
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

export const DeckdChat = async (): Promise<Partial<ChatHooks>> => {
  if (!briefed) return {};
  await briefed;
  return {
    config(config) {
      const permission = (config.permission ??= {});
      for (const folder of brief.folders ?? []) {
        const rules = permission.external_directory;
        permission.external_directory = { ...(typeof rules === "string" ? { "*": rules } : rules), [`${folder}/*`]: "allow" };
      }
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
