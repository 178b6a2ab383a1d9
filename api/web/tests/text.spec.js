import { join } from "node:path";
import { card, expect, sessionCard, test } from "./support/fixtures.js";

const markup = `<img src=x onerror="document.title='taken'"><script>document.title='taken'</script><b id=planted>bold</b>`;
const markdown = `${markup}\n\n[click](javascript:alert(1)) ![pixel](/pixel.png) </pixel.png>`;

test("an agent's markup stays text everywhere", async ({ page, signIn, startAgent }) => {
  const agent = await startAgent(`Title <b id=planted>bold</b>`);
  await agent.prompt(markup);
  await agent.finish(markdown);
  await (await startAgent("Shell")).ask("Bash", { command: markup, description: markup });
  await (await startAgent("Plan")).ask("ExitPlanMode", { plan: markdown });
  await (
    await startAgent("Question")
  ).ask("AskUserQuestion", { questions: [{ question: markup, options: [{ label: markup }] }] });
  await signIn();
  const planted = page.locator("#planted, main script, main img:not(.critter), main a:not([href^='#/'])");

  for (const title of ["Title", "Shell", "Plan", "Question"])
    await expect(card(page, new RegExp(`^${title}`))).toContainText(markup);
  await expect(card(page, /^Plan/)).toContainText("[click](javascript:alert(1))");
  await expect(planted).toHaveCount(0);
  await sessionCard(page, /^Title/).click();
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText(markup);
  await expect(planted).toHaveCount(0);
});

test("invisible characters are spelled out in commands, paths and diffs", async ({ page, signIn, startAgent }) => {
  await (await startAgent("Shell")).run("echo \u202egnp.exe\u001b[2K\rls\u200b\u00a0x");
  const writer = await startAgent("Write");
  await writer.ask("Write", { file_path: join(writer.cwd, "a\u202etxt.sh"), content: "admin\u2066 = true\n" });
  await signIn();
  await expect(card(page, "Shell").locator("mark")).toHaveText(["U+202E", "U+001B", "U+000D", "U+200B U+00A0"]);
  await expect(card(page, "Write").locator("mark")).toHaveText(["U+202E", "U+2066"]);
  expect(await page.locator("body").textContent()).not.toMatch(/[\u202e\u2066]/);
});

test("Markdown that is too deep or too dense is shown as plain text", async ({ page, signIn, startAgent }) => {
  const plans = { Quotes: `${">".repeat(30_000)} the end`, Stars: `${"*a **b ".repeat(8000)} the end` };
  for (const [title, plan] of Object.entries(plans)) await (await startAgent(title)).ask("ExitPlanMode", { plan });
  await signIn();
  for (const [title, plan] of Object.entries(plans))
    await expect(card(page, title).locator(".markdown")).toHaveText(plan);
});
