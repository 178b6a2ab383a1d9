import { writeFileSync } from "node:fs";
import { join } from "node:path";

export const questions = [
  {
    question: "Which store should the cache use?",
    header: "Store",
    multiSelect: false,
    options: [
      { label: "Redis", description: "Shared between instances" },
      { label: "Memory", description: "Nothing more to run" },
    ],
  },
  {
    question: "What should be cached?",
    header: "Scope",
    multiSelect: true,
    options: [{ label: "Prices" }, { label: "Stock" }, { label: "Reviews" }],
  },
];

export const acceptEdits = { type: "setMode", mode: "acceptEdits", destination: "session" };

/** Opens an edit of a file that exists, as Claude Code requires. */
export function askToEdit(agent) {
  const file_path = join(agent.cwd, "retry.go");
  writeFileSync(file_path, "package retry\n\nconst attempts = 3\n\nvar pause = time.Second\n");
  return agent.ask(
    "Edit",
    { file_path, old_string: "const attempts = 3", new_string: "const attempts = 5" },
    { suggestions: [acceptEdits] },
  );
}

/** Puts one of everything on the board. */
export async function fillBoard(startAgent) {
  const shell = await startAgent("Fix the flaky checkout test", "shop");
  const read = await shell.startTool("Read", { file_path: join(shell.cwd, "checkout_test.go") });
  await shell.hook("PostToolUse", { ...read, duration_ms: 18 });
  const failing = await shell.startTool("Bash", { command: "go test ./checkout" });
  await shell.hook("PostToolUseFailure", { ...failing, error: "Exit code 1", duration_ms: 4200 });
  await shell.finish("The test races with the `cart` cleanup. Shall I run it **fifty times** to be sure?");
  await shell.prompt("Yes, go on.");
  const rule = { toolName: "Bash", ruleContent: "go test *" };
  await shell.ask(
    "Bash",
    { command: "go test -race -count=50 ./checkout", description: "Run the checkout tests fifty times" },
    { suggestions: [{ type: "addRules", rules: [rule], behavior: "allow", destination: "localSettings" }] },
  );

  await (await startAgent("Free some disk space", "infra")).run(`sudo rm -rf /var/cache/${"builds/".repeat(24)}`);
  await askToEdit(await startAgent("Retry failed webhooks", "billing"));
  await (await startAgent("Cache the catalogue", "shop")).ask("AskUserQuestion", { questions });
  await (
    await startAgent("Move to the new router", "site")
  ).ask("ExitPlanMode", {
    plan: "## Plan\n\n1. Add the router beside the old one.\n2. Move `/account` first.\n3. Delete `routes.js`.\n",
  });

  await (
    await startAgent("Write the release notes", "docs")
  ).finish("I drafted the notes:\n\n- two fixes\n- one new flag\n\nShould I **publish** them?");
  await (
    await startAgent("Translate the app", "mobile")
  ).hook("StopFailure", { error: "rate_limit", last_assistant_message: "API Error: 429" });
  await (await startAgent("Profile the importer", "search")).startTool("Bash", { command: "go test -bench Import" });
  await (await startAgent("Tidy the README", "docs")).hook("SessionEnd", { reason: "prompt_input_exit" });
  return shell;
}
