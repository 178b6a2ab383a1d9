import { button, card, expect, sessionCard, test } from "./support/fixtures.js";

test("a session that waits for its limit says when it continues, until that is cancelled", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  await daemon.kill();
  daemon.env.DECKD_CONTINUE_AFTER_LIMIT = "true";
  await daemon.start();
  const agent = await startAgent("Limited");
  await signIn();
  const hour = (new Date().getUTCHours() + 3) % 24;
  const last_assistant_message = `You've hit your limit · resets ${hour % 12 || 12}${hour < 12 ? "am" : "pm"} (UTC)`;
  await agent.hook("StopFailure", { error: "rate_limit", last_assistant_message });
  await expect(card(page, "Limited")).toContainText(/Continues at .*\d\d:\d\d/);
  await sessionCard(page, "Limited").click();
  const messages = page.getByRole("region", { name: "Messages" });
  await expect(messages).toContainText("goes at");
  await button(messages, "Cancel").click();
  await expect(page.locator(".session-head")).toContainText("hit your limit");
  await expect(page.locator(".session-head")).not.toContainText("Continues");
});

test("a looping session is marked, and is in the inbox until it is seen", async ({ page, signIn, startAgent }) => {
  const agent = await startAgent("Stubborn");
  await signIn();
  for (let i = 0; i < 8; i++) {
    const call = await agent.startTool("Bash", { command: "make" });
    await agent.hook("PostToolUseFailure", { ...call, error: "Exit code 2" });
  }
  await expect(card(page, "Stubborn")).toContainText("Looping");
  await sessionCard(page, "Stubborn").click();
  await expect(page.locator(".caution").filter({ hasText: "Looping." })).toBeVisible();
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/looping.png` });
  await page.getByRole("link", { name: "← Board" }).click();
  await expect(page.getByText("Nothing needs you.")).toBeVisible();
  await expect(sessionCard(page, "Stubborn")).toContainText("Looping");
});
