import { button, card, expect, sessionCard, test } from "./support/fixtures.js";

const timeline = (page) => page.getByRole("region", { name: "Timeline" }).locator(".event");

test("a card follows its session, in a place that stays", async ({ page, signIn, startAgent }) => {
  await signIn();
  const agent = await startAgent("First");
  await startAgent("Second");
  const first = sessionCard(page, "First");
  const shows = async (words, pose) => {
    await expect(first).toContainText(words);
    await expect(first.locator("img")).toHaveAttribute("data-pose", pose);
  };
  await shows("Thinking", "thinking");
  await expect(first).toContainText("claude claude-opus-5-6 · default");
  await expect(first).toContainText("context unknown");

  const call = await agent.startTool("Bash", { command: "go vet ./..." });
  await shows("Bash go vet ./...", "running");
  await agent.hook("PostToolUse", call);
  await shows("Thinking", "thinking");
  await expect(first).not.toContainText("go vet");
  await agent.finish("It is clean.");
  await shows("It is clean.", "done");
  await expect(sessionCard(page)).toContainText(["First", "Second"]);

  await agent.hook("SessionEnd", { reason: "other" });
  await expect(first).toHaveCount(0);
  await page.getByLabel("Show ended").check();
  await page.getByRole("list", { name: "Ended sessions" }).getByRole("link", { name: "First" }).click();
  await expect(timeline(page).first()).toContainText("Ended");
});

test("seen is shared between pages, and opening a session marks it", async ({
  page,
  context,
  daemon,
  signIn,
  startAgent,
}) => {
  await (await startAgent("Notes")).finish(`The opening words. ${"Some more. ".repeat(30)}Shall I publish?`);
  await (
    await startAgent("Broken")
  ).hook("StopFailure", { error: "rate_limit", last_assistant_message: "API Error: 429" });
  await signIn();
  const other = await context.newPage();
  await other.goto(daemon.url);
  await expect(card(other, "Notes")).toContainText(/The opening words.*Shall I publish\?/);
  await expect(card(other, "Broken")).toContainText(/Failed.*(429|rate)/);
  await expect(other).toHaveTitle("(2) deckd");

  const posted = page.waitForRequest("**/seen");
  await button(card(page, "Notes"), "Mark seen").click();
  expect((await posted).postDataJSON()).toEqual({ since: expect.any(String) });
  await expect(card(other, "Notes")).toHaveCount(0);
  await sessionCard(page, "Broken").click();
  await expect(other.getByText("Nothing needs you.")).toBeVisible();
});

test("the timeline is live, pairs calls and pages back", async ({ page, daemon, signIn, startAgent }) => {
  const agent = await startAgent("Busy");
  for (let i = 0; i < 60; i++) {
    const call = { tool_name: "Bash", tool_input: { command: `step ${i}.` }, tool_use_id: `toolu_${i}` };
    await daemon.call("POST", "/v1/hooks/claude", agent.payload("PreToolUse", call));
    await daemon.call("POST", "/v1/hooks/claude", agent.payload("PostToolUse", { ...call, duration_ms: 1500 }));
  }
  await signIn();
  await sessionCard(page, "Busy").click();
  await expect(page.getByRole("region", { name: "Evidence" })).toContainText("hook");
  await expect(timeline(page).first()).toContainText("step 59.1.5 s");

  const call = await agent.startTool("Bash", { command: "last step" });
  await expect(timeline(page).first()).toContainText("last stepin progress");
  await agent.hook("PostToolUseFailure", { ...call, error: "Exit code 2" });
  await expect(timeline(page).first()).toContainText("failed");

  await button(page, "Show older events").click();
  await expect(timeline(page).last()).toContainText("Started");
  const steps = Array.from({ length: 60 }, (_, i) => `step ${59 - i}.`);
  await expect(timeline(page).locator(".code")).toHaveText(["last step", ...steps]);
});

test("stop ends the turn at its next tool", async ({ page, signIn, startAgent }) => {
  const agent = await startAgent("Runaway");
  await signIn();
  await sessionCard(page, "Runaway").click();
  await button(page, "Stop turn").click();
  await expect(button(page, "Stopping…")).toBeDisabled();
  const reply = await agent.hook("PreToolUse", {
    tool_name: "Bash",
    tool_input: { command: "make" },
    tool_use_id: "toolu_1",
  });
  expect(reply).toMatchObject({ continue: false });
  await expect(page.getByRole("button", { name: /^Stop/ })).toHaveCount(0);
});

test("simulated agents start and stop from the page", async ({ page, signIn }) => {
  await signIn();
  await button(page, "Start simulated agents").click();
  await expect(sessionCard(page).nth(2)).toBeVisible();
  await button(page, "Stop simulated agents").click();
  await expect(page.getByText("No agent is running")).toBeVisible();
});

test("a working critter moves, unless motion is unwanted", async ({ page, signIn, startAgent }) => {
  await startAgent("Thinker");
  await page.clock.install();
  await signIn();
  const frames = async () => {
    const seen = new Set();
    for (let i = 0; i < 6; i++) {
      await page.clock.runFor(250);
      seen.add(await sessionCard(page).locator("img").getAttribute("data-flipped"));
    }
    return seen.size;
  };
  await expect.poll(frames).toBe(2);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await expect.poll(frames).toBe(1);
});

test("a dialog that only the terminal can answer is a notice without actions", async ({ page, signIn, startAgent }) => {
  const agent = await startAgent("Stuck");
  await agent.hook("Notification", { notification_type: "permission_prompt", message: "Claude needs your permission" });
  await signIn();
  await expect(card(page, "Stuck")).toContainText("Waiting in its terminal");
  await expect(card(page, "Stuck").getByRole("button")).toHaveCount(0);
});

test("a thousand sessions all get a card, and a short inbox", async ({ page, daemon }) => {
  const report = (i, fields) =>
    daemon.call("POST", "/v1/hooks/claude", { session_id: `s${i}`, cwd: daemon.home, ...fields });
  for (let from = 0; from < 1000; from += 50) {
    const start = (i) => report(i, { hook_event_name: "SessionStart", source: "startup", session_title: `Job ${i}.` });
    await Promise.all(Array.from({ length: 50 }, (_, i) => start(from + i)));
  }
  // An unmet locator assertion snapshots the whole page, which takes Playwright many seconds at this size.
  const count = (selector, wanted) => expect.poll(() => page.locator(selector).count()).toBe(wanted);
  await page.goto(await daemon.loginLink());
  await count(".session", 1000);
  for (let i = 0; i < 30; i++) {
    await report(i, { hook_event_name: "UserPromptSubmit", prompt: "Go" });
    await report(i, { hook_event_name: "Stop", last_assistant_message: "Done." });
  }
  await expect.poll(() => page.title()).toBe("(30) deckd");
  await count(".notice", 4);
  await page.locator("[type=search]").fill("job 987.");
  await count(".session", 1);
  await expect(sessionCard(page)).toContainText("Job 987.");
  await button(page, "26 more notices").click();
  await count(".notice", 24);
});
