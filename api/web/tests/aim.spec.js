// A press must land on the request that the person was looking at, or on none.
import { armed, button, card, expect, sessionCard, test } from "./support/fixtures.js";

/** Collects the answers that the page sends. A press that sends one does so before it returns. */
async function watchAnswers(page) {
  await page.addInitScript(() => {
    const { fetch } = window;
    window.answers = [];
    window.fetch = (url, options) => {
      if (String(url).endsWith("/answer")) window.answers.push(JSON.parse(options.body).decision);
      return fetch(url, options);
    };
  });
  return () => page.evaluate(() => window.answers);
}

async function stopTime(page) {
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 10_000);
}

async function centreOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

test("keys select, answer, mark seen, open and explain", async ({ page, signIn, startAgent }) => {
  const first = await (await startAgent("First")).run("make one");
  const second = await (await startAgent("Second")).run("make two");
  await (await startAgent("Third")).finish("Done.");
  await signIn();
  const type = (keys) => page.keyboard.type(keys);

  await armed(card(page, "First"));
  await armed(card(page, "Second"));
  await type("ajjk");
  await expect(card(page, "First")).toBeFocused();
  await type("jd");
  expect(await second.decision).toMatchObject({ behavior: "deny" });
  await expect(card(page, "Second")).toHaveCount(0);
  await armed(card(page, "First"));
  await type("ka");
  expect(await first.decision).toEqual({ behavior: "allow" });

  await expect(card(page, "First")).toHaveCount(0);
  await expect(button(page, "Mark seen")).toBeEnabled();
  await type("js");
  await expect(card(page, "Third")).toHaveCount(0);

  await type("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toBeVisible();
  await page.keyboard.press("Escape");
  await type("/second");
  await expect(sessionCard(page)).toHaveCount(1);
  await page.keyboard.press("Escape");
  await type("jo");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Second");
  await page.keyboard.press("Escape");
  await expect(sessionCard(page, "Second")).toBeFocused();
});

test("typing fires no shortcut, and the Enter that confirms Japanese sends nothing", async ({
  page,
  context,
  signIn,
  startAgent,
}) => {
  const answers = await watchAnswers(page);
  const asked = await (await startAgent("Build")).run("make");
  await signIn();
  await armed(page);
  await page.keyboard.type("jr");
  await expect(page.getByLabel("What the agent is told")).toBeFocused();
  await page.keyboard.type("a day? ");

  const input = await context.newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "だめ", selectionStart: 2, selectionEnd: 2 });
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await input.send("Input.insertText", { text: "駄目" });
  expect(await answers()).toEqual([]);

  await page.keyboard.press("Enter");
  expect(await asked.decision).toMatchObject({ behavior: "deny", message: expect.stringContaining("a day? 駄目") });
});

test("a dangerous request needs a second, different key", async ({ page, signIn, startAgent }) => {
  const answers = await watchAnswers(page);
  const asked = await (await startAgent("Clean")).run("ls && sudo rm -r x");
  await page.clock.install();
  await signIn();
  await expect(page.getByRole("list", { name: "Why this is dangerous" })).toContainText(/delete/i);
  await armed(page);
  await stopTime(page);
  await page.keyboard.type("jyaaay");
  await page.clock.resume();
  await expect(button(page, "Cancel")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(button(page, "Allow anyway")).toHaveCount(0);
  // The card has shrunk, and shows that it takes no press only once the browser has measured it.
  await page.evaluate(() => new Promise((measured) => new ResizeObserver(() => measured()).observe(document.body)));
  await armed(page);
  await button(page, "Allow").dblclick();
  expect(await answers()).toEqual([]);
  await expect(button(page, "Allow anyway")).toBeEnabled();
  await page.keyboard.type("y");
  expect(await asked.decision).toEqual({ behavior: "allow" });
});

test("a held key answers once, and the selection never slides to a neighbour", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const answers = await watchAnswers(page);
  const agents = [await startAgent("First"), await startAgent("Second"), await startAgent("Third")];
  for (const agent of agents) await agent.run("make");
  await signIn();
  for (const title of ["First", "Second", "Third"]) await armed(card(page, title));

  await page.keyboard.press("j");
  await page.keyboard.down("a");
  await expect(card(page, "First")).toHaveCount(0);
  await card(page, "Second").focus();
  await armed(card(page, "Second"));
  await page.keyboard.down("a");
  await page.keyboard.up("a");

  await daemon.answer(agents[1], { decision: "deny" });
  await expect(card(page, "Second")).toHaveCount(0);
  await armed(card(page, "Third"));
  await page.keyboard.type("ad");
  expect(await answers()).toEqual(["allow"]);
});

test("a request takes no answer before its detail shows, or while it is out of view", async ({
  page,
  signIn,
  startAgent,
}) => {
  const answers = await watchAnswers(page);
  await (await startAgent("Slow")).run("make");
  let load;
  const released = new Promise((resolve) => (load = resolve));
  await page.route("**/v1/requests/r*", (route) => released.then(() => route.continue()));
  await signIn();
  await page.keyboard.type("jad");
  await expect(button(page, "Allow")).toBeDisabled();
  load();
  await armed(page);

  await page.setViewportSize({ width: 1280, height: 250 });
  await page.evaluate(() => scrollTo(0, 10_000));
  await page.keyboard.press("a");
  await expect(page.getByText("out of view")).toBeVisible();
  expect(await answers()).toEqual([]);
});

test("the list holds still under the pointer, and a card that has just moved takes no click", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const answers = await watchAnswers(page);
  const first = await startAgent("First");
  await first.run("make one");
  await (await startAgent("Second")).run("make two");
  await page.clock.install();
  await signIn();
  await armed(card(page, "First"));
  await armed(card(page, "Second"));
  const spot = await centreOf(button(card(page, "First"), "Allow"));
  await stopTime(page);

  await page.mouse.move(...spot);
  await daemon.answer(first, { decision: "deny" });
  await expect(async () => {
    await page.clock.runFor(20);
    expect(await card(page, "First").textContent()).toContain("Answered by owner");
  }).toPass({ intervals: [20] });
  await page.mouse.click(...spot);

  await page.clock.runFor(2100);
  await expect(card(page, "First")).toHaveCount(0);
  expect(await centreOf(button(card(page, "Second"), "Allow"))).toEqual(spot);
  await page.mouse.click(...spot);
  await expect(page.getByText("just moved")).toBeVisible();
  expect(await answers()).toEqual([]);

  await page.clock.runFor(1000);
  await page.mouse.click(...spot);
  expect(await answers()).toEqual(["allow"]);
});
