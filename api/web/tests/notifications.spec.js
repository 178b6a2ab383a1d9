import { button, card, expect, test as base } from "./support/fixtures.js";
import { look, phone } from "./support/phone.js";
import { PushService } from "./support/push.js";

const test = base.extend({
  push: async ({ page, daemon }, use) => {
    const push = new PushService();
    await push.start();
    await push.serve(page);
    await daemon.kill();
    const settings = { DECKD_ALERTS_PUSH_HOSTS: push.host, DECKD_ALERTS_GRACE: "0s", DECKD_ALERTS_FOLLOW_UP: "1s" };
    Object.assign(daemon.env, settings);
    await daemon.start();
    await use(push);
    push.stop();
  },
});

test.use({ ...phone, serviceWorkers: "allow", permissions: ["notifications"] });

const shown = (page) =>
  page.evaluate(async () => {
    const notifications = await (await navigator.serviceWorker.ready).getNotifications();
    return notifications.map(({ title, data }) => data?.kind ?? title).sort();
  });

async function pair(page, daemon) {
  const { link } = await daemon.call("POST", "/v1/pairings", { scope: "act" });
  await page.goto(link);
  await expect(page.getByRole("heading", { name: "This device is paired" })).toBeVisible();
}

/** No protocol command taps a notification or changes a subscription, so the event is made in the worker. */
function raise(context, type) {
  return context.serviceWorkers()[0].evaluate(async (type) => {
    const notification = (await self.registration.getNotifications()).find(({ data }) => data?.request);
    const event = notification ? new self.NotificationEvent(type, { notification }) : new Event(type);
    // A made-up tap may neither focus nor open a window.
    self.WindowClient.prototype.focus = async () => ({});
    let work;
    event.waitUntil = (promise) => (work = promise);
    self.dispatchEvent(event);
    await work;
  }, type);
}

test("pairing ends with a test notification; a push opens its request and goes once that is answered", async ({
  page,
  context,
  daemon,
  push,
  startAgent,
}) => {
  await page.addInitScript(() => (navigator.setAppBadge = async (count) => (window.badge = count)));
  await pair(page, daemon);
  await expect(button(page, "Turn notifications on")).toBeVisible();
  expect(push.subscribed).toBe(false);
  await look(page, "paired");
  await button(page, "Turn notifications on").tap();
  await expect.poll(() => shown(page)).toEqual(["test"]);
  await button(page, "Go to the board").tap();

  const agent = await startAgent("Deploy");
  await agent.run("make deploy");
  await expect.poll(() => shown(page)).toEqual(["needs_you", "test"]);
  await page.waitForFunction(() => window.badge === 1);
  await daemon.answer(agent, { decision: "deny" });
  await expect.poll(() => shown(page)).toEqual(["test"]);
  await page.waitForFunction(() => window.badge === 0);

  const other = await startAgent("Release");
  await other.run("make release");
  await expect.poll(() => shown(page)).toEqual(["needs_you", "test"]);
  await raise(context, "notificationclick");
  await expect(page).toHaveURL(/#\/request\//);
  await expect(card(page, "Release")).toContainText("make release");
  await daemon.answer(other, { decision: "allow" });
  await expect(page.getByRole("heading", { name: "Allowed by owner." })).toBeVisible();
  await look(page, "settled");

  await push.deliver("not what deckd sends");
  await expect.poll(() => shown(page)).toEqual(["deckd", "test"]);
});

test("a subscription is renewed when it changes, and ends with a tap or a sign-out", async ({
  page,
  context,
  daemon,
  push,
  signIn,
}) => {
  const channels = async () => (await daemon.call("GET", "/v1/alerts/channels")).filter(({ kind }) => kind === "push");
  const testReaches = async (path) => {
    await page.waitForFunction((path) => localStorage.getItem("deckd.push").endsWith(path), path);
    await daemon.call("POST", `/v1/alerts/channels/${(await channels())[0].id}/test`);
    expect(push.posted.at(-1)).toBe(path);
  };
  await signIn("view");
  await page.goto(`${daemon.url}/#/alerts`);
  await button(page, "Turn notifications on").tap();
  await expect(page.getByText("A test is on its way.")).toBeVisible();
  await look(page, "device");

  push.expire();
  await raise(context, "pushsubscriptionchange");
  await testReaches("/2");
  push.expire();
  await page.reload();
  await testReaches("/3");

  await button(page, "Turn notifications off").tap();
  await expect.poll(() => push.subscribed).toBe(false);
  expect(await channels()).toEqual([]);
  await button(page, "Turn notifications on").tap();
  await expect(page.getByText("A test is on its way.")).toBeVisible();
  await page.getByRole("link", { name: "System" }).first().tap();
  await button(page, "Sign out").tap();
  await expect.poll(() => push.subscribed).toBe(false);
});

test("each alert chimes once however many tabs are open, and not while the device is muted", async ({
  page,
  context,
  daemon,
  push,
  signIn,
  startAgent,
}) => {
  const notes = [];
  await context.exposeFunction("hear", (note) => notes.push(note));
  await context.addInitScript(() => {
    const { start } = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (when) {
      window.hear(this.frequency.value);
      start.call(this, when);
    };
    const { resume } = AudioContext.prototype;
    AudioContext.prototype.resume = function () {
      return resume.call(this).then(() => (window.unlocked = true));
    };
  });
  const muted = new Set();
  const tabs = [page, await context.newPage()];
  for (const tab of tabs)
    tab.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => JSON.parse(payload).alert?.silent && muted.add(tab)),
    );
  await signIn();
  for (const tab of tabs) {
    await tab.goto(`${daemon.url}/#/alerts`);
    await tab.getByRole("heading", { name: "This device" }).tap();
    await tab.waitForFunction(() => window.unlocked);
  }

  await (await startAgent("Asks")).run("make");
  await expect.poll(() => notes).toEqual([988, 988]);
  await button(page, "Mute").tap();
  await expect(button(page, "Unmute")).toBeVisible();
  await (await startAgent("Asks too")).run("make");
  await expect.poll(() => muted.size).toBe(2);
  await button(page, "Unmute").tap();
  await expect(button(page, "Mute")).toBeVisible();
  await (await startAgent("Ends")).finish("Done.");
  await expect.poll(() => notes).toEqual([988, 988, 659, 880]);
  expect(push.posted).toEqual([]);
});

test("on an iPhone, pairing ends with the Home Screen step", async ({ page, daemon }) => {
  await page.addInitScript(() => (navigator.standalone = false));
  await pair(page, daemon);
  await expect(page.getByText("Add to Home Screen")).toBeVisible();
  await expect(page.getByRole("textbox")).toBeVisible();
  await expect(button(page, "Turn notifications on")).toHaveCount(0);
  await look(page, "home-screen");
});
