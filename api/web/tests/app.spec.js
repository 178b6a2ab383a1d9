import { button, card, expect, test } from "./support/fixtures.js";
import { phone } from "./support/phone.js";

test.use({ ...phone, serviceWorkers: "allow" });

const controlled = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

test("the app opens without deckd and says so, and keeps nothing but its own files", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  await (await startAgent("Secret")).run("make secret");
  await signIn();
  await controlled(page);
  await page.reload();
  await expect(card(page, "Secret")).toContainText("make secret");
  const kept = await page.evaluate(async () => {
    const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    const requests = await Promise.all(stores.map((store) => store.keys()));
    return requests.flat().map(({ url, headers }) => [url.slice(location.origin.length), ...headers.keys()].join());
  });
  expect(kept).toContain("/");
  expect(kept.filter((path) => !/^\/(assets\/[\w.-]+|icons\/[\w-]+\.png|manifest\.json|)$/.test(path))).toEqual([]);

  await daemon.kill();
  const response = await page.reload();
  expect(response.headers()["content-security-policy"]).toContain("require-trusted-types-for");
  await expect(page.getByRole("heading", { name: "deckd cannot be reached" })).toBeVisible();
  await expect(page.getByText("secret")).toHaveCount(0);
  await daemon.start();
  await expect(card(page, "Secret")).toBeVisible();
});

test("a page of another build gives way to deckd's own, and keeps what was typed", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  await (await startAgent("Asks")).run("make");
  await signIn();
  await controlled(page);
  await button(page, "Give a reason").tap();
  await page.getByLabel("What the agent is told").fill("not yet");

  // The worker now holds the page of an older release, and hands that out while deckd is down.
  const build = await page.evaluate(async () => {
    const { content } = document.querySelector("meta[name=build]");
    const store = await caches.open(content);
    const current = await store.match("/");
    await store.put("/", new Response((await current.text()).replace(content, "older"), current));
    return content;
  });
  await daemon.kill();
  await page.reload();
  await expect(page.locator("meta[name=build]")).toHaveAttribute("content", "older");
  const streams = [];
  page.on("websocket", () => streams.push("opened"));
  page.on("framenavigated", () => streams.push("reloaded"));

  await daemon.start();
  await expect(page.locator("meta[name=build]")).toHaveAttribute("content", build);
  await expect(page.getByLabel("What the agent is told")).toHaveValue("not yet");
  expect(streams[0]).toBe("reloaded");
});

test("a request's link shows it alone, and afterwards who answered", async ({ page, daemon, signIn, startAgent }) => {
  await (await startAgent("Other")).run("make other");
  const asked = await (await startAgent("Linked")).run("make linked");
  const { id } = (await daemon.call("GET", "/v1/requests")).find(({ summary }) => summary === "make linked");
  await signIn();
  await page.goto(`${daemon.url}/#/request/${id}`);
  await expect(page.getByRole("link", { name: "1 more for you" })).toBeVisible();
  await button(page, "Allow").tap();
  expect(await asked.decision).toEqual({ behavior: "allow" });
  const { by } = await daemon.call("GET", `/v1/requests/${id}`);
  await expect(page.getByRole("heading", { name: `Allowed by ${by}.` })).toBeVisible();

  await page.goto(`${daemon.url}/#/request/unknown`);
  await expect(page.locator(".failure")).toContainText("unknown");
});
