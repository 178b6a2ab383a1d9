import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

/** A hundred thousand input tokens of it cost $0.30. */
export const priced = "claude-sonnet-4-6";
export const unpriced = "acme-coder";

export const daysAgo = (days) => Date.now() - days * 86_400_000;

function append(path, record) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${JSON.stringify(record)}\n`);
}

/** Writes one of Claude Code's transcripts, with each record a millisecond after the last. */
export class Transcript {
  constructor(daemon, { id = randomUUID(), cwd = "/src/shop", at = Date.now(), title } = {}) {
    Object.assign(this, { id, cwd, at });
    this.path = join(daemon.env.CLAUDE_CONFIG_DIR, "projects", "work", `${id}.jsonl`);
    if (title) this.add({ type: "custom-title", customTitle: title });
  }

  add(record) {
    const timestamp = new Date(++this.at).toISOString();
    append(this.path, {
      ...record,
      sessionId: this.id,
      cwd: this.cwd,
      gitBranch: "main",
      timestamp,
      uuid: randomUUID(),
    });
    return this;
  }

  prompt(content, fields) {
    return this.add({ type: "user", message: { content }, ...fields });
  }

  reply(text, model = priced, input_tokens = 100_000, usage = {}) {
    const content = [typeof text === "string" ? { type: "text", text } : text];
    const message = { id: `msg_${randomUUID()}`, model, content, usage: { input_tokens, output_tokens: 0, ...usage } };
    return this.add({ type: "assistant", message });
  }
}

/** Writes a Codex rollout whose five-hour window filled by 30 points in the last half hour. */
export function usePlan(daemon) {
  const id = randomUUID();
  const path = join(daemon.home, ".codex", "sessions", "2026", "08", "01", `rollout-2026-08-01T00-00-00-${id}.jsonl`);
  const add = (minutesAgo, type, payload) =>
    append(path, { timestamp: new Date(Date.now() - minutesAgo * 60_000).toISOString(), type, payload });
  const inMinutes = (minutes) => Math.round(Date.now() / 1000) + minutes * 60;
  const [soon, later] = [inMinutes(200), inMinutes(3000)];
  add(31, "session_meta", { id, cwd: "/src/api" });
  for (const [minutesAgo, used_percent] of [
    [30, 40],
    [15, 55],
    [0, 70],
  ]) {
    const primary = { used_percent, window_minutes: 300, resets_at: soon };
    const secondary = { used_percent: 21, window_minutes: 10080, resets_at: later };
    add(minutesAgo, "event_msg", { type: "token_count", rate_limits: { limit_id: "codex", primary, secondary } });
  }
}

/** Writes a month of work on a few projects, and returns a conversation that has one of everything. */
export function fillHistory(daemon) {
  const work = [
    ["Stop the payment retry storm", "checkout", "claude-opus-4-6"],
    ["Dark mode for the docs", "website", priced],
    ["数据库迁移计划", "数据管道", "claude-haiku-4-5-20251001"],
    ["Upgrade the staging cluster", "infra", priced],
    ["Try the local model on the parser", "compiler", unpriced],
  ];
  for (let i = 0; i < 44; i++) {
    const [title, project, model] = work[i % work.length];
    const size = 1 + ((i * 7) % 11);
    new Transcript(daemon, { title, cwd: `/home/demo/${project}`, at: daysAgo(1 + ((i * 5) % 27)) })
      .prompt(`${title}, and run the tests when you are done.`)
      .reply("Done. The client now waits longer before each retry.", model, 900 * size, {
        output_tokens: 21_000 * size,
        cache_creation_input_tokens: 5_000 * size,
        cache_read_input_tokens: 12_000 * size,
      });
  }
  return new Transcript(daemon, { title: "Why does the importer retry for ever?", cwd: "/home/demo/billing" })
    .prompt("The importer never gives up on a bad invoice.\nFind out why.")
    .reply({ type: "tool_use", id: "toolu_1", name: "Bash", input: { command: "grep -rn attempts importer/" } })
    .prompt("List every caller of Import.", { isSidechain: true })
    .reply("Each **retry** resets the counter:\n\n```go\nattempts := 0\n```\n\n- Move it out of the loop\n- Add a test")
    .prompt("좋아요, 그렇게 해 주세요.")
    .reply("It now stops after five attempts.")
    .add({ type: "cost-state", totalCostUSD: 0.93 });
}
