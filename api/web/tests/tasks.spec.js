import axe from "axe-core";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasClaude, installClaude } from "./support/claude.js";
import { armed, button, card, expect, needs, test } from "./support/fixtures.js";
import { checkLooks } from "./support/looks.js";
import { serveModel } from "./support/model.js";
import { changedRepository } from "./support/repository.js";

const patient = expect.configure({ timeout: 90_000 });
const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

const region = (page, name) => page.getByRole("region", { name, exact: true });
const dialog = (page) => page.getByRole("dialog");
const field = (page, name) => dialog(page).getByLabel(name, { exact: true });
const choice = (page, name) => dialog(page).getByRole("combobox", { name, exact: true });
const text = (page, name) => dialog(page).getByRole("textbox", { name, exact: true });
const state = (page) => page.locator(".task-head").getByRole("status");
const commands = (page) => page.getByRole("group", { name: "Commands" });
const views = (page) => page.getByRole("navigation", { name: "Views" });

/** A repository that deckd knows, with calls on its tasks. No agent is installed, so a start ends with its worktree. */
function shop(daemon, settings = "") {
  const { dir } = changedRepository(daemon, "shop");
  writeFileSync(join(daemon.env.DECKD_HOME, "config.toml"), `[repos."${dir}"]\n${settings}\n`, { mode: 0o600 });
  const get = (id) => daemon.call("GET", `/v1/tasks/${id}`);
  return {
    dir,
    get,
    add: (title, more) => daemon.call("POST", "/v1/tasks", { title, repo: dir, ...more }),
    set: (id, change) => daemon.call("PATCH", `/v1/tasks/${id}`, change),
    async work(id, files) {
      await expect(daemon.call("POST", `/v1/tasks/${id}/start`, {})).rejects.toThrow("did not start");
      await expect.poll(() => get(id)).not.toHaveProperty("step");
      const { worktree } = await get(id);
      for (const [name, content] of Object.entries(files)) writeFileSync(join(worktree, name), content);
      return worktree;
    },
  };
}

/** A button that has just moved refuses a press and says so, and is then pressed again. */
async function press(within, name) {
  const pressUnlessRefused = (element) => {
    let taken = false;
    element.addEventListener("click", () => (taken = true), { once: true });
    element.click();
    return taken;
  };
  await expect(async () => {
    await expect(button(within, name)).toBeEnabled();
    expect(await button(within, name).evaluate(pressUnlessRefused)).toBe(true);
  }).toPass();
}

/** Loses the answer to the next such command, after deckd has carried it out. */
const loseAnswer = async (page, url) => {
  let lost = false;
  await page.route(url, async (route) => {
    if (lost || route.request().method() !== "POST") return route.fallback();
    lost = true;
    await route.fetch();
    await route.abort();
  });
};

test.describe("on a phone", () => {
  test.use(phone);

  test("a first task is found, added once with its options, changed and scheduled", async ({
    page,
    daemon,
    signIn,
  }) => {
    const { dir, get } = shop(daemon);
    await signIn();
    await expect(views(page).getByRole("link", { name: "Tasks" })).toHaveCount(0);
    await page.getByRole("link", { name: "Hand off a task" }).click();
    await button(page, "Add a task").click();
    const title = "<img src=/x> Cap the cart";
    await text(page, "Title").fill(title);
    await text(page, "What to do").fill("  Keep\n\nthe spaces. ");
    await dialog(page).getByText("More options").click();
    await choice(page, "Priority").selectOption("0");
    await choice(page, "Reviewer").selectOption("other");
    await text(page, "Verify command").fill("go test ./...");
    await text(page, "Blocked by").fill("9");
    await expect(choice(page, "Repository")).toHaveValue(dir);
    await button(dialog(page), "Add").click();
    await expect(dialog(page).getByRole("alert")).toHaveText('The blocker "9" is no task.');
    await text(page, "Blocked by").fill("");

    await loseAnswer(page, "**/v1/tasks");
    await button(dialog(page), "Add").click();
    await expect(dialog(page).getByRole("alert")).toHaveText("deckd cannot be reached.");
    await page.reload();
    await button(page, "Add a task").click();
    await button(dialog(page), "Add").click();
    await expect(dialog(page).getByRole("heading")).toHaveText(`Added #1: ${title}`);
    await expect(dialog(page)).toContainText("the scheduler is off.");
    expect(await daemon.call("GET", "/v1/tasks")).toHaveLength(1);
    expect(await get(1)).toMatchObject({
      prompt: "  Keep\n\nthe spaces. ",
      priority: 0,
      verify: "go test ./...",
      reviewer: { agent: "other" },
    });
    await button(page, "Add another").click();
    await expect(text(page, "Title")).toHaveValue("");
    await button(page, "Close").click();

    await region(page, "Queued").getByRole("link", { name: title }).click();
    await press(page, "Claim");
    await expect(state(page)).toContainText("Claimed by");
    await press(page, "Edit");
    await text(page, "Title").fill("Cap it");
    await daemon.call("PATCH", "/v1/tasks/1", { priority: 3 });
    await button(page, "Save").click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("#1 Cap it");
    expect((await get(1)).priority).toBe(3);

    await page.getByRole("link", { name: "← Tasks" }).click();
    await button(page, "Settings").click();
    await field(page, "Hours").fill("at night");
    await field(page, "Dollars a day").fill("12.5");
    await button(page, "Save").click();
    await expect(dialog(page).getByRole("alert")).toContainText("22-6");
    await field(page, "Hours").fill("22-6");
    await button(page, "Save").click();
    await button(page, "Turn on").click();
    await expect(region(page, "Scheduler")).toContainText("Scheduler on");
    expect(await daemon.call("GET", "/v1/scheduler")).toMatchObject({ hours: "22-6", daily_cost_usd: 12.5 });
    await page.getByRole("link", { name: "Events" }).click();
    await expect(page.getByRole("listitem").first()).toContainText("scheduler on");
  });

  test("a blocked task is settled from the inbox, and its work is discarded only on purpose", async ({
    page,
    daemon,
    signIn,
  }) => {
    const tasks = shop(daemon, `setup = "echo '<b>ready</b>'"`);
    await signIn();
    await tasks.add("Cap the cart");
    await tasks.add("Tell the shoppers", { blocked_by: ["1"] });
    const worktree = await tasks.work(1, { "cap.txt": "five\n" });
    await expect(page).toHaveTitle("(1) deckd");
    const notice = card(page, "Task 1: Cap the cart");
    await expect(notice).toContainText("Could not start");
    await press(notice, "Mark seen");
    await expect(page).toHaveTitle("deckd");

    await views(page).getByRole("link", { name: "Tasks" }).click();
    await expect(region(page, "Queued")).toContainText("Waits for #1");
    await region(page, "Blocked").getByRole("link").click();
    await expect(card(page, "cap.txt")).toContainText("+five");
    await page.locator("summary", { hasText: "Setup passed" }).click();
    await expect(region(page, "Verify and setup").getByText("<b>ready</b>", { exact: true })).toBeVisible();

    await press(page, "Resume");
    await text(page, "What to add (optional)").fill("Make it six.");
    await dialog(page).getByRole("checkbox").uncheck();
    await loseAnswer(page, "**/resume");
    await button(dialog(page), "Resume").click();
    await expect(dialog(page).getByRole("alert")).toBeVisible();
    await button(dialog(page), "Resume").click();
    await expect(dialog(page)).toBeHidden();
    expect(await tasks.get(1)).toMatchObject({ status: "queued", prompt: "Cap the cart\n\nMake it six." });
    await expect(state(page)).toHaveText("Queued");

    await press(page, "Cancel the task");
    await field(page, "Remove its worktree too").check();
    await button(dialog(page), "Cancel the task").click();
    await expect(dialog(page)).toContainText("A worktree was kept.");
    await expect(page.getByRole("list", { name: "Left waiting" })).toHaveText("#2 Tell the shoppers");
    await button(page, "Discard the unpublished work…").click();
    await expect(button(page, "Discard")).toBeDisabled();
    expect(existsSync(worktree)).toBe(true);
    await field(page, "I no longer need this work").check();
    await button(page, "Discard").click();
    await expect(commands(page).getByRole("button")).toHaveText(["Resume", "Edit"]);
    expect(existsSync(worktree)).toBe(false);
  });
});

test("an agent's proposals are read, accepted and declined in the inbox", async ({ page, daemon, signIn }) => {
  // A setup command counts as an agent.
  const script = join(daemon.home, "propose.cjs");
  const socketPath = join(daemon.env.DECKD_HOME, "deckd.sock");
  const target = { socketPath, method: "POST", path: "/v1/tasks", headers: { "Content-Type": "application/json" } };
  const idea = `JSON.stringify({ title: process.argv[2], prompt: "<b>All</b> of it", workspace: "scratch" })`;
  writeFileSync(script, `require("http").request(${JSON.stringify(target)}, (reply) => reply.resume()).end(${idea})`);
  const propose = (title) => `'${process.execPath}' ${script} ${title}`;
  const tasks = shop(daemon, `setup = "${propose("Tidy")} && ${propose("Rewrite")}"`);
  await tasks.add("Cap the cart");
  await tasks.work(1, {});
  await signIn();
  await expect(page).toHaveTitle("(3) deckd");
  for (const title of ["Tidy", "Rewrite"]) await expect(card(page, title)).toContainText("<b>All</b> of it");
  await press(card(page, "Rewrite"), "Decline");
  await expect(page).toHaveTitle("(2) deckd");
  await press(card(page, "Tidy"), "Accept");
  await expect(page).toHaveTitle("(1) deckd");
  expect([await tasks.get(2), await tasks.get(3)]).toMatchObject([{ ready: true }, { status: "cancelled" }]);
});

test("a long queue hides nothing that is under way, and a viewer gets no command", async ({ page, daemon, signIn }) => {
  const add = (title, more) => daemon.call("POST", "/v1/tasks", { title, workspace: "scratch", ...more });
  await add("Taken");
  await daemon.call("POST", "/v1/tasks/1/claim");
  await add("Urgent", { priority: 0 });
  for (let i = 0; i < 65; i++) await add(`Chore ${i}`);
  await signIn("view");
  await expect(views(page).getByRole("link", { name: "Tasks" })).toBeVisible();
  await page.keyboard.press("w");
  await expect(region(page, "In progress")).toContainText("Taken");
  const queued = region(page, "Queued").getByRole("link");
  await expect(queued).toHaveCount(20);
  await page.keyboard.press("j");
  await expect(queued.first()).toBeFocused();
  await daemon.call("POST", "/v1/tasks/2/claim");
  await expect(region(page, "In progress").getByRole("link", { name: "Urgent" })).toBeFocused();
  await expect(page.getByRole("main").getByRole("button")).toHaveText(["Show more"]);
  await page.keyboard.press("Enter");
  await expect(state(page)).toContainText("Claimed");
  await expect(commands(page).getByRole("button")).toHaveCount(0);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("link", { name: "Urgent" })).toBeFocused();
  await button(region(page, "Queued"), "Show more").click();
  await expect(queued).toHaveCount(60);
});

test("a race shows each runner's diff, and only a web address is a link", async ({ page, daemon, signIn }) => {
  const tasks = shop(daemon);
  await signIn();
  await page.goto(`${daemon.url}/#/tasks`);
  await button(page, "Add a task").click();
  await text(page, "Title").fill("Cap the cart");
  await choice(page, "Agent").selectOption("Race several");
  await text(page, "Runners").fill("claude, codex");
  await expect(choice(page, "Repository")).toHaveValue(tasks.dir);
  await button(dialog(page), "Add").click();
  await page.getByRole("link", { name: "Open it" }).click();
  await tasks.work(2, { "cap.txt": "five\n" });
  await tasks.work(3, { "cap.txt": "six\n" });
  await tasks.set(3, { status: "done" });
  await expect(region(page, "Runners").getByRole("heading", { level: 3 })).toHaveText([
    /^1. codex #3 winner/,
    /^2. claude/,
  ]);
  await expect(region(page, "Changes of #2, claude")).toContainText("+five");
  await expect(region(page, "Changes of #3, codex")).toContainText("+six");

  let url = "javascript:alert(1)";
  await page.route("**/v1/tasks/3", async (route) =>
    route.fulfill({ json: { ...(await tasks.get(3)), pull_request: { number: 7, url, state: "open" } } }),
  );
  await page.goto(`${daemon.url}/#/tasks/3`);
  await expect(page.getByText(`Pull request 7, open ${url}`)).toBeVisible();
  await expect(page.getByRole("link", { name: "Pull request" })).toHaveCount(0);
  url = "https://forge.example/shop/pull/7";
  await tasks.set(3, { priority: 1 });
  await expect(page.getByRole("link", { name: "Pull request" })).toHaveAttribute("href", url);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("the real Claude Code asks, fails verify, is rejected and is approved", async ({ page, daemon, signIn }) => {
  needs(hasClaude, "Claude Code");
  test.setTimeout(300_000);
  const tasks = shop(daemon, `verify = "grep -s five cap.txt || { echo 'no cap'; exit 3; }"\nmode = "ask"`);
  const socket = join(daemon.home, "model.sock");
  installClaude(daemon, socket);
  const model = await serveModel(socket, [
    "I think it is capped.",
    { name: "Bash", input: { command: "echo five > cap.txt" } },
    "It is capped at five.",
    "Nothing says **why**.\n\nVERDICT: REJECT",
    { name: "Bash", input: { command: "echo 'as the shelf holds' >> cap.txt" } },
    "It is capped at **five**, with the reason.",
    "The reason is there now.\n\nVERDICT: APPROVE",
  ]);
  await tasks.add("Cap the cart");
  await signIn();
  await page.evaluate(axe.source);
  await page.goto(`${daemon.url}/#/tasks/1`);
  await press(page, "Start now");
  await views(page).getByRole("link", { name: "Tasks" }).click();
  await patient(region(page, "In progress").locator(".asks")).toContainText("echo five");
  await checkLooks(page, "tasks");
  await region(page, "In progress").getByRole("link").click();
  for (const command of ["echo five", "as the shelf holds"]) {
    const request = region(page, "Requests").getByRole("article").filter({ hasText: command });
    await patient(request).toBeVisible();
    await armed(request);
    await press(request, "Allow");
  }
  await patient(state(page)).toHaveText("Done");

  await expect(page.locator(".task-head .mark")).toHaveText(["✓ verified", "✓ approved"]);
  await expect(region(page, "Reviews").locator("summary")).toHaveText([
    /^Approved \w{8} +claude/,
    /^Rejected \w{8} an older commit/,
  ]);
  await page.locator("summary", { hasText: "Verify failed with 3" }).click();
  await expect(region(page, "Verify and setup").getByText("no cap", { exact: true })).toBeVisible();
  await expect(card(page, "cap.txt")).toContainText("+as the shelf holds");
  await page.setViewportSize(phone.viewport);
  await page.emulateMedia({ colorScheme: "dark" });
  await checkLooks(page, "task");

  await page.getByRole("link", { name: "This reviewer’s chat" }).click();
  await expect(page.getByRole("link", { name: "Task 1", exact: true })).toHaveAttribute("href", "#/tasks/1");
  await views(page).getByRole("link", { name: "Board" }).click();
  await card(page, "Task 1: Cap the cart").getByRole("link", { name: "See the changes" }).click();
  await expect(page).toHaveTitle("deckd");
  model.close();
});
