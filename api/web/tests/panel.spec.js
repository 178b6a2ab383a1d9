import axe from "axe-core";
import { Agent } from "./support/agent.js";
import { armed, button, expect, test } from "./support/fixtures.js";
import { checkLooks } from "./support/looks.js";

test.use({ viewport: { width: 320, height: 480 }, hasTouch: true, isMobile: true });

const tiles = (page) => page.getByRole("list", { name: "Live sessions" }).getByRole("button");

test("a paired panel answers with the inbox's guards, and says when its link is lost", async ({
  page,
  daemon,
  startAgent,
}) => {
  await page.addInitScript(() => {
    navigator.wakeLock.request = async () => (window.lock = { released: false });
  });
  await startAgent("Write the docs");
  const { decision } = await (await startAgent("Clean up")).run("rm -rf ~/work");
  await page.goto(`${(await daemon.call("POST", "/v1/pairings", { scope: "answer" })).link}&to=panel`);
  await expect(tiles(page)).toHaveText([/Write the docs/, /Clean upNeeds you/]);
  await expect(page.getByRole("navigation")).toHaveCount(0);
  await page.waitForFunction(() => window.lock);
  await page.evaluate(axe.source);
  await checkLooks(page, "panel", 480);

  await button(page, "1 needs you: Clean up").tap();
  await armed(page);
  await page.getByRole("button", { name: /^Allow/ }).tap();
  await expect(page.locator(".confirm")).toBeVisible();
  expect(await daemon.call("GET", "/v1/requests")).toHaveLength(1);
  await page.locator(".confirm .destructive").tap();
  expect(await decision).toMatchObject({ behavior: "allow" });
  await expect(tiles(page)).toHaveCount(2);

  await tiles(page).first().tap();
  await button(page, "Stop").tap();
  await expect(page.getByText("Stopping")).toBeVisible();

  await daemon.kill();
  await expect(page.getByRole("alert")).toContainText("No link to deckd");
});

test("a panel shows all of a long command before its Allow, and the next from its start", async ({
  page,
  daemon,
  startAgent,
}) => {
  const script = (name) => Array.from({ length: 40 }, (_, line) => `echo ${name} ${line}`).join("\n");
  const agent = await startAgent("Long scripts");
  await (await startAgent("Another job")).run("make");
  const first = await agent.run(script("first"));
  await agent.run(script("second"));
  await page.goto(`${await daemon.loginLink("answer")}&to=panel`);
  await tiles(page).first().tap();
  await expect(page.getByRole("button", { name: "1 more needs you" })).not.toContainText("Another job");
  const request = page.getByRole("article").first();
  await armed(request);
  const [command, allow] = [await request.locator("pre").boundingBox(), await button(request, "Allow").boundingBox()];
  expect(allow.y).toBeGreaterThan(command.y + command.height);
  await button(request, "Allow").tap();
  expect(await first.decision).toMatchObject({ behavior: "allow" });
  await expect(request).toContainText("echo second 0");
  await expect(request.getByRole("heading")).toBeInViewport();
  await expect(button(request, "Allow")).not.toBeInViewport();
});

test("a full panel keeps who needs you on screen, and scope view only looks", async ({ page, daemon, startAgent }) => {
  for (let n = 1; n < 40; n++) {
    const start = new Agent(daemon, "shop").payload("SessionStart", { source: "startup", session_title: `Job ${n}` });
    await daemon.call("POST", "/v1/hooks/claude", start);
  }
  await (await startAgent("The last")).run("go test ./cart");
  await page.goto(`${await daemon.loginLink("view")}&to=panel`);
  await expect(tiles(page).last()).toHaveText("21 more");
  await expect(tiles(page).last()).toBeInViewport({ ratio: 1 });
  await expect(tiles(page).nth(-2)).toContainText("The last");
  await tiles(page).nth(-2).tap();
  await expect(page.getByText("This browser may look, but not answer.")).toBeVisible();
  await expect(page.getByRole("button", { name: /Allow|Deny|Stop|terminal/ })).toHaveCount(0);
  await button(page, "All sessions").tap();
  await button(page, "21 more").tap();
  await expect(tiles(page)).toHaveCount(40);
});
