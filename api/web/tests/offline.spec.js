import { armed, button, card, expect, sessionCard, test } from "./support/fixtures.js";
import { look, phone } from "./support/phone.js";

test.use(phone);

const banner = (page) => page.getByRole("alert").filter({ hasText: "Offline" });
const toast = (page) => page.getByRole("status", { name: "Messages" });
const answersOf = async (daemon, { id }) =>
  (await daemon.call("GET", `/v1/sessions/${id}/events`)).filter(({ kind }) => kind === "answer");

/** Takes deckd's API away from the page, though not its files, until `restore` is called. */
async function cut(page) {
  await page.route("**/v1/**", (route) => route.abort());
  await page.evaluate(() => dispatchEvent(new Event("offline")));
  await expect(banner(page)).toBeVisible();
}

async function restore(page) {
  await page.unroute("**/v1/**");
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await expect(banner(page)).toHaveCount(0);
}

test("an answer given offline waits, can be taken back, and goes once after a reload", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await startAgent("Deploy");
  const asked = await agent.run("make deploy");
  await signIn();
  await armed(page);
  await cut(page);
  await expect(card(page, "Deploy")).toContainText("m old");
  await expect(sessionCard(page, "Deploy")).toContainText("m old");
  await button(page, "Allow").tap();
  await expect(card(page, "Deploy").getByRole("alert")).toContainText("Not sent yet: allow.");
  await look(page, "unsent");
  await button(page, "Take back").tap();
  await expect(toast(page)).toHaveText("Taken back. Nothing was sent.");
  await button(page, "Deny").tap();
  await expect(page.getByText("Not sent yet: deny.")).toBeVisible();

  await page.reload();
  await expect(page.getByRole("heading", { name: "deckd cannot be reached" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Your answer" })).toContainText("make deployNot sent yet: deny.");
  await look(page, "unreached");
  await restore(page);
  expect(await asked.decision).toMatchObject({ behavior: "deny" });
  await expect(card(page, "Deploy")).toHaveCount(0);
  expect(await answersOf(daemon, agent)).toHaveLength(1);
});

test("an answer whose reply was lost keeps its key across a reload, and taking it back tells the truth", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await startAgent("Lossy");
  const asked = await agent.run("make");
  await signIn();
  const keys = new Set();
  let sent;
  await page.route("**/answer", async (route) => {
    keys.add(route.request().headers()["idempotency-key"]);
    if (sent) return route.abort();
    await (sent = route.fetch());
    // As a proxy does that has lost deckd.
    await route.fulfill({ status: 502, json: { message: "Bad gateway" } });
  });
  await button(page, "Allow").tap();
  await expect(page.getByText("Not confirmed yet: allow.")).toBeVisible();
  expect(await asked.decision).toEqual({ behavior: "allow" });

  await page.reload();
  await page.waitForRequest("**/answer");
  await button(page, "Take back").tap();
  await expect(toast(page)).toContainText("Your answer had arrived before you took it back. Allowed: make");
  expect(keys.size).toBe(1);
  expect(await answersOf(daemon, agent)).toHaveLength(1);
});

test("an answer that waited too long is not sent, and one that another beat says who won", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await startAgent("Deploy");
  const asked = await agent.run("make deploy");
  await signIn();
  await armed(page);
  await cut(page);
  await button(page, "Allow").tap();
  await expect(page.getByText("Not sent yet")).toBeVisible();
  // As in a phone's sleep, the time passes and no timer fires.
  await page.evaluate(() => {
    const { now } = Date;
    Date.now = () => now() + 3_600_000;
  });
  await restore(page);
  await expect(card(page, "Deploy").getByRole("alert")).toContainText("Your answer was not sent");

  await cut(page);
  await button(page, "Allow").tap();
  await expect(page.getByText("Not sent yet")).toBeVisible();
  await daemon.answer(agent, { decision: "deny" });
  await restore(page);
  await expect(card(page, "Deploy").getByRole("alert")).toContainText("owner answered deny first");
  expect(await asked.decision).toMatchObject({ behavior: "deny" });
});

test("a page that wakes on a dead link catches up without waiting for its silence", async ({
  page,
  signIn,
  startAgent,
}) => {
  const links = [];
  await page.routeWebSocket(/stream/, (browser) => {
    const link = { dead: false };
    links.push(link);
    browser.connectToServer().onMessage((message) => link.dead || browser.send(message));
  });
  await signIn();
  const wakings = {
    visible: () => document.dispatchEvent(new Event("visibilitychange")),
    online: () => dispatchEvent(new Event("online")),
    pageshow: () => dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true })),
  };
  // Without its timers for silence, only the waking can bring the page up to date.
  await page.evaluate(() => {
    const { setTimeout } = window;
    window.setTimeout = (run, delay) => (delay < 30_000 ? setTimeout(run, delay) : 0);
  });
  await startAgent("Marker");
  await expect(sessionCard(page, "Marker")).toBeVisible();
  for (const [name, wake] of Object.entries(wakings)) {
    for (const link of links) link.dead = true;
    await startAgent(name);
    await page.evaluate((name) => {
      Object.defineProperty(document, "hidden", { value: name === "visible", configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
      delete document.hidden;
    }, name);
    await page.evaluate(wake);
    await expect(sessionCard(page, name)).toBeVisible();
  }
});

test("the Enter and Esc that end Japanese input reach no form", async ({
  page,
  context,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await startAgent("Asks");
  const asked = await agent.run("make");
  await signIn("admin");
  const browser = await context.newCDPSession(page);
  const press = (key, windowsVirtualKeyCode, text) =>
    browser.send("Input.dispatchKeyEvent", { type: text ? "keyDown" : "rawKeyDown", key, windowsVirtualKeyCode, text });
  const compose = async (field) => {
    await field.focus();
    await browser.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
    await press("Enter", 13);
    await browser.send("Input.insertText", { text: "日本" });
    // Safari's order: the composition ends first. With text, the key would also submit a form.
    await press("Enter", 229, "\r");
    await press("Escape", 229);
    await page.keyboard.type("go");
    await page.keyboard.press("Enter");
  };

  await button(page, "Give a reason").tap();
  await expect(button(page, "Deny and tell it")).toBeEnabled();
  await compose(page.getByLabel("What the agent is told"));
  expect((await asked.decision).message).toContain("日本go");

  await page.goto(`${daemon.url}/#/session/${agent.id}`);
  await button(page, "Rename").tap();
  await page.getByRole("dialog").getByRole("textbox").fill("");
  await compose(page.getByRole("dialog").getByRole("textbox"));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("日本go");
});
