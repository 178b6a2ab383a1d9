import axe from "axe-core";
import { Agent } from "./support/agent.js";
import { Daemon, tmuxFolder } from "./support/daemon.js";
import { armed, test as base, button, card, expect, needs, sessionCard } from "./support/fixtures.js";
import { checkLooks } from "./support/looks.js";

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  worker: async ({}, use) => {
    const worker = new Daemon();
    try {
      await worker.start();
      await use(worker);
    } finally {
      await worker.remove();
    }
  },
});

const tokenOf = async (hub, name) => (await hub.call("POST", "/v1/tokens", { name, scope: "relay" })).token;

async function startOn(worker, title) {
  const agent = new Agent(worker, "engine");
  await agent.hook("SessionStart", { source: "startup", session_title: title });
  await agent.prompt(title);
  return agent;
}

async function look(page, view) {
  await page.evaluate(axe.source);
  await checkLooks(page, view);
}

test("a worker is added, offers what it allows, goes away and is cut off", async ({ page, daemon, worker, signIn, startAgent }) => {
  await startAgent("Fix the cart");
  await signIn("admin");
  await expect(sessionCard(page, "Fix the cart")).not.toContainText("laptop");

  await page.goto(`${daemon.url}/#/machines`);
  await page.getByLabel("Its name").fill("rack");
  await button(page, "Make its token").click();
  const [, , , url, , token] = (await page.locator(".secret").textContent()).split(" ");
  const relay = (allow) => worker.call("PUT", "/v1/relay", { url, token, allow });
  await relay("view");
  const row = page.getByRole("list", { name: "Machines" }).getByRole("listitem").filter({ hasText: "rack" });
  await expect(row).toContainText(/Connected.*allows view/);
  await look(page, "machines");

  const agent = await startOn(worker, "Build the engine");
  const { decision } = await agent.run("make deploy");
  await page.getByRole("link", { name: /^Board/ }).click();
  const request = card(page, "Build the engine");
  await expect(request).toContainText("rack lets its hub look, but not answer.");
  await expect(button(request, "Allow")).toHaveCount(0);
  await expect(sessionCard(page, "Fix the cart")).toContainText("on laptop");
  await page.getByLabel("Only the machine").selectOption("rack");
  await expect(sessionCard(page, "Fix the cart")).toHaveCount(0);
  await expect(sessionCard(page, "Build the engine")).toContainText("on rack");
  await page.getByLabel("Only the machine").selectOption("");

  await relay("answer");
  await armed(request);
  await expect(request.getByRole("button", { name: /Edit command|Always/ })).toHaveCount(0);
  await button(request, "Allow").click();
  expect(await decision).toMatchObject({ behavior: "allow" });

  await expect(request).toHaveCount(0);
  await agent.run("make clean");
  await armed(request);
  await worker.kill();
  await expect(request).toContainText("rack is unreachable");
  await expect(button(request, "Allow")).toHaveCount(0);
  await expect(sessionCard(page, "Build the engine")).toContainText("Unreachable, was waiting");
  await look(page, "hub-unreachable");

  await page.goto(`${daemon.url}/#/machines`);
  await expect(row).toContainText("Unreachable");
  await button(row, "Cut off rack").click();
  await button(page, "Revoke its token").click();
  await expect(row).toHaveCount(0);
});

test("a deckd is given its hub, and leaves it", async ({ page, daemon, worker: hub, signIn }) => {
  await signIn("admin");
  await page.goto(`${daemon.url}/#/machines`);
  await button(page, "Relay to a hub").click();
  await page.getByLabel("URL").fill(hub.url);
  await page.getByRole("textbox", { name: "Token" }).fill(await tokenOf(hub, "desk"));
  await button(page, "Relay").click();
  await expect(page.getByText("Connected as desk")).toBeVisible();
  await button(page, "Stop relaying").click();
  await button(page, "Stop").click();
  await expect(page.getByText("It relays to no hub.")).toBeVisible();
});

test("a terminal and a task start on a worker, and no command reaches the hub's own", async ({ page, daemon, worker, signIn }) => {
  needs(tmuxFolder, "tmux");
  await worker.call("PUT", "/v1/relay", { url: daemon.url, token: await tokenOf(daemon, "rack"), allow: "act" });
  await daemon.call("POST", "/v1/tasks", { title: "The hub's own", workspace: "scratch" });
  await signIn();
  await button(page, "Start an agent").click();
  await page.getByRole("combobox", { name: "Machine", exact: true }).selectOption("rack");
  await expect(page.getByLabel("Folder")).toHaveValue(worker.home);
  await page.getByRole("combobox", { name: "Agent" }).selectOption("shell");
  await page.getByLabel("Title").fill("Far shell");
  await button(page, "Start").click();
  await expect(page.locator(".session-head")).toContainText("on rack");
  await expect(page.getByText("View only.")).toBeVisible();
  expect(await worker.call("GET", "/v1/sessions")).toMatchObject([{ title: "Far shell" }]);

  await page.goto(`${daemon.url}/#/tasks?machine=rack`);
  await button(page, "Add a task").click();
  await page.getByLabel("Title").fill("The worker's");
  await page.getByRole("combobox", { name: "Workspace" }).selectOption("scratch");
  await button(page, "Add").click();
  await page.getByRole("link", { name: "Open it" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("The worker's");
  await button(page, "Claim").click();
  await expect.poll(() => worker.call("GET", "/v1/tasks")).toMatchObject([{ id: "1", status: "claimed" }]);
  expect(await daemon.call("GET", "/v1/tasks")).toMatchObject([{ id: "1", status: "queued" }]);
});

test("of 10,000 sessions the board draws a few, those that need a person first", async ({ page, signIn, startAgent }) => {
  await startAgent("Model");
  await page.routeWebSocket(/\/v1\/stream/, (socket) =>
    socket.connectToServer().onMessage((text) => {
      const message = JSON.parse(text);
      if (message.type === "snapshot")
        message.sessions = Array.from({ length: 10_000 }, (_, i) => ({
          ...message.sessions[0],
          id: `s${String(i).padStart(5, "0")}`,
          title: `Job ${i}.`,
          machine: `m${i % 200}`,
          relayed: true,
          state: i === 9_999 ? "waiting" : "working",
        }));
      socket.send(JSON.stringify(message));
    }),
  );
  await signIn();
  const cards = page.getByRole("list", { name: "Live sessions" }).locator("[data-session]");
  await expect(cards).toHaveCount(120);
  await expect(cards.first()).toContainText("Job 9999.");
  await page.getByLabel("Filter sessions").fill("m137");
  await expect(cards).toHaveCount(50);
});
