import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "@playwright/test";

/** Plays one Claude Code session by feeding the real deckhook. */
export class Agent {
  id = randomUUID();
  #prompt;

  constructor(daemon, project) {
    this.daemon = daemon;
    this.cwd = join(daemon.home, project);
    mkdirSync(this.cwd, { recursive: true });
  }

  payload(event, fields) {
    return {
      session_id: this.id,
      transcript_path: join(this.daemon.env.CLAUDE_CONFIG_DIR, "projects", "work", `${this.id}.jsonl`),
      cwd: this.cwd,
      prompt_id: this.#prompt,
      hook_event_name: event,
      ...fields,
    };
  }

  /** Resolves to what the hook printed, once it exits. */
  async hook(event, fields = {}) {
    const hook = this.daemon.spawn("deckhook", ["claude"], { CLAUDE_CODE_ENTRYPOINT: "cli" });
    hook.stdin.end(JSON.stringify(this.payload(event, fields)));
    const output = await text(hook.stdout);
    return output ? JSON.parse(output) : undefined;
  }

  prompt(prompt) {
    this.#prompt = randomUUID();
    return this.hook("UserPromptSubmit", { prompt, permission_mode: "default" });
  }

  async startTool(tool_name, tool_input, fields = {}) {
    const call = { tool_name, tool_input, tool_use_id: `toolu_${randomUUID()}`, ...fields };
    await this.hook("PreToolUse", call);
    return call;
  }

  finish(reply) {
    return this.hook("Stop", { last_assistant_message: reply, background_tasks: [] });
  }

  /** Resolves once the request is open. Its `decision` resolves to what the held hook tells the agent. */
  async ask(tool_name, tool_input, { suggestions, ...fields } = {}) {
    // The session may be unknown yet: on a busy machine, its first hooks can take the way through the spool.
    const open = async () =>
      (await this.daemon.call("GET", "/v1/requests")).filter(({ session }) => session === this.id).length;
    const call = await this.startTool(tool_name, tool_input, fields);
    const before = await open();
    const held = this.hook("PermissionRequest", {
      tool_name,
      tool_input,
      permission_suggestions: suggestions,
      ...fields,
    });
    await expect.poll(open, { intervals: [10, 50] }).toBe(before + 1);
    return { call, decision: held.then((output) => output?.hookSpecificOutput.decision) };
  }

  run(command, options) {
    return this.ask("Bash", { command }, options);
  }
}
