import { randomUUID } from "node:crypto";
import { daysAgo, priced, Transcript } from "./transcripts.js";

function use(transcript, model, tokens, name, input, content, is_error = false) {
  const id = `toolu_${randomUUID()}`;
  transcript.reply({ type: "tool_use", id, name, input }, model, tokens).at += tokens / 4;
  transcript.prompt([{ type: "tool_result", tool_use_id: id, content, is_error }]);
}

/** Writes a past conversation that edits a file, runs the tests and claims success, rightly or not. */
export function work(daemon, title, { passes = true, model = priced, tokens = 50_000, chatter = 0, ...place } = {}) {
  const transcript = new Transcript(daemon, { at: daysAgo(1), ...place }).prompt(title);
  for (let i = 0; i < chatter; i++) transcript.reply("Which file?", model, 100).prompt(`Look at part ${i} as well`);
  const edit = { file_path: `${transcript.cwd}/cart.go`, old_string: "total := 0", new_string: "total := sum(items)" };
  use(transcript, model, tokens, "Edit", edit, "The file has been updated.");
  const output = passes ? "ok  \tshop\t0.01s" : "Exit code 1\n--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop\t0.01s";
  use(transcript, model, tokens, "Bash", { command: "go test ./..." }, output, !passes);
  return transcript.reply("Fixed it. All tests pass.", model, 100);
}
