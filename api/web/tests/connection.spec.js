import { button, card, expect, sessionCard, test } from "./support/fixtures.js";

const banner = (page) => page.getByRole("alert").filter({ hasText: "Offline" });

test("across a crash of deckd the page says it is offline, catches up and sends the answer given meanwhile", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const asked = await (await startAgent("Asks")).run("make");
  const worker = await startAgent("Works");
  await signIn();
  await button(page, "Give a reason").click();
  await page.getByLabel("What the agent is told").fill("not yet");

  await daemon.kill();
  await expect(banner(page)).toBeVisible();
  await expect(page).toHaveTitle("(offline) deckd");
  await worker.finish("Finished meanwhile.");
  await page.getByLabel("What the agent is told").press("Enter");
  await expect(card(page, "Asks").getByRole("alert")).toContainText("Not sent yet: deny.");

  await daemon.start();
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await expect(banner(page)).toHaveCount(0);
  await expect(card(page, "Works")).toContainText("Finished meanwhile.");
  expect(await asked.decision).toMatchObject({ behavior: "deny", message: expect.stringContaining("not yet") });
});

for (const restart of [false, true]) {
  test(`a link that drops silently is noticed, and each event shows once${restart ? " across a restart" : ""}`, async ({
    page,
    daemon,
    signIn,
    startAgent,
  }) => {
    const links = [];
    await page.routeWebSocket(/stream/, (browser) => {
      const link = { url: new URL(browser.url()), passed: [], dead: false };
      links.push(link);
      const server = browser.connectToServer();
      server.onClose(() => link.dead || browser.close());
      server.onMessage((message) => {
        if (link.dead) return;
        link.passed.push(JSON.parse(message));
        browser.send(message);
      });
    });
    await page.clock.install();
    const agent = await startAgent("Chatty");
    await signIn();
    await sessionCard(page, "Chatty").click();
    const steps = page.getByRole("region", { name: "Timeline" }).locator(".code");
    await expect(page.getByText("Work on: Chatty")).toBeVisible();

    links[0].dead = true;
    const commands = Array.from({ length: 50 }, (_, i) => `step ${i}`);
    for (const command of commands) {
      if (restart && command === "step 25") await daemon.kill().then(() => daemon.start());
      const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: command.replace(" ", "_") };
      await daemon.call("POST", "/v1/hooks/claude", agent.payload("PreToolUse", call));
    }
    let reachable;
    const restored = new Promise((resolve) => (reachable = resolve));
    await page.route("**/v1/tickets", (route) => restored.then(() => route.continue()));
    await page.clock.fastForward(31_000);
    await expect(banner(page)).toBeVisible();

    reachable();
    await expect(banner(page)).toHaveCount(0);
    await expect(steps).toHaveText(commands.toReversed());
    await expect(page.locator(".doing")).toHaveText("Bash step 49");
    expect(links[1].url.searchParams.get("since")).toBe(String(links[0].passed.at(-1).seq));
    expect(links[1].passed.some(({ type }) => type === "snapshot")).toBe(restart);
  });
}
