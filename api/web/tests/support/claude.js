import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const agents = process.env.DECKD_TEST_AGENTS ?? join(import.meta.dirname, "../../../../.cache/agents");
const program = join(agents, "claude-2.1.358/node_modules/.bin/claude");
const key = "sk-ant-dummy-key-for-the-tests-of-the-page";
const offline = ["--net", "--map-current-user"];

/** The real Claude Code from bench/lab/install-agents, and a way to run it without a network. */
export const hasClaude = existsSync(program) && spawnSync("unshare", [...offline, "true"]).status === 0;

/** Puts it on a deckd's PATH. It reaches only deckd's socket and a `model` socket, and trusts only the folder that this returns. */
export function installClaude({ home, env }, model) {
  // With another address, it does not spend its start waiting for the service's settings.
  const variables = `ANTHROPIC_BASE_URL=http://127.0.0.1:1 ANTHROPIC_API_KEY=${key} CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1`;
  const served = model ? `ANTHROPIC_UNIX_SOCKET=${model} ` : "";
  mkdirSync(join(home, "bin"));
  writeFileSync(
    join(home, "bin/claude"),
    `#!/bin/sh\n${served}${variables} exec unshare ${offline.join(" ")} '${program}' "$@"\n`,
    {
      mode: 0o700,
    },
  );
  const trusted = join(home, "trusted");
  mkdirSync(trusted);
  const state = {
    projects: { [trusted]: { hasTrustDialogAccepted: true } },
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    customApiKeyResponses: { approved: [key.slice(-20)] },
  };
  writeFileSync(join(env.CLAUDE_CONFIG_DIR, ".claude.json"), JSON.stringify(state));
  writeFileSync(
    join(env.CLAUDE_CONFIG_DIR, "settings.json"),
    JSON.stringify({ permissions: { defaultMode: "default" } }),
  );
  return trusted;
}
