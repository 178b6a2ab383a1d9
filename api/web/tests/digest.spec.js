import { join } from "node:path";
import { button, expect, sessionCard, test } from "./support/fixtures.js";

test("a person who returns is told what happened, once", async ({ page, daemon, signIn, startAgent }) => {
  const [earlier, done, broken, asking] = [
    await startAgent("Seen before"),
    await startAgent("Fix <b>login</b>"),
    await startAgent("Migrate"),
    await startAgent("Deploy"),
  ];
  await earlier.finish("Long done.");
  await signIn();
  const away = page.getByRole("region", { name: "While you were away" });
  await expect(away).toBeHidden();

  const left = await page.evaluate(() => {
    localStorage.setItem("deckd.here", Date.now());
    return Date.now();
  });
  await done.finish("All tests pass.");
  await broken.hook("StopFailure", { error: "rate_limit" });
  await asking.run("make deploy");
  await expect(sessionCard(page, "Deploy")).toContainText("make deploy");
  await page.clock.setFixedTime(left + 20 * 60_000);
  await page.mouse.move(5, 5);
  await expect(away.getByRole("listitem")).toHaveText([
    /^waitingDeploymake deploy/,
    /^failedMigrate/,
    /^finishedFix <b>login<\/b>All tests pass\./,
  ]);
  await expect(away).toContainText("1 turn finished · 1 turn failed · waited");
  await page.reload();
  await button(away, "Dismiss").click();
  await expect(away).toBeHidden();

  await page.getByRole("link", { name: "Digest" }).click();
  await expect(page.getByRole("region", { name: "Digest" }).getByRole("listitem")).toHaveCount(4);

  await daemon.call("POST", "/v1/tasks", { title: "Compare <b>ORMs</b>", workspace: "scratch" });
  await daemon.call("PATCH", "/v1/tasks/1", { status: "blocked" });
  await page.reload();
  const first = page.getByRole("region", { name: "Digest" }).getByRole("listitem").first();
  await expect(first).toHaveText(/^blockedCompare <b>ORMs<\/b>Task 1 · scratch · set by/);
});

test("both cards name a file that two sessions edit", async ({ page, signIn, startAgent }) => {
  const [one, two] = [await startAgent("One"), await startAgent("Two")];
  await signIn();
  for (const agent of [one, two])
    await agent.hook("PostToolUse", await agent.startTool("Edit", { file_path: join(agent.cwd, "src", "cart.ts") }));
  await expect(sessionCard(page, "Collides on cart.ts with Two").getByRole("heading")).toHaveText("One");
  await sessionCard(page, "Collides on cart.ts with One").click();
  const collisions = page.getByRole("region", { name: "Collisions" });
  await expect(collisions).toContainText("src/cart.ts, also by One");
  await one.hook("SessionEnd");
  await expect(collisions).toBeHidden();
});
