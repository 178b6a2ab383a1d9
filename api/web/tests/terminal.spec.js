import { hasClaude, installClaude } from "./support/claude.js";
import { tmuxFolder } from "./support/daemon.js";
import { button, card, expect, needs, sessionCard, test } from "./support/fixtures.js";
import { Transcript } from "./support/transcripts.js";

needs(tmuxFolder, "tmux");

const screen = (page) => page.locator(".xterm-rows");
const status = (page) => page.getByRole("status", { name: "Terminal" });
const sizeOf = async (daemon, session) => {
  const { columns, rows } = await daemon.screen(session);
  return [columns, rows];
};

async function openShell({ page, daemon, signIn }, scope) {
  const session = await daemon.shell("Work");
  await signIn(scope);
  await sessionCard(page, "Work").click();
  await expect(status(page)).toHaveText("View only.");
  return session;
}

async function startTyping(page) {
  await button(page, "Type").click();
  await expect(status(page)).toContainText("Typing.");
}

async function enter(page, line) {
  await page.keyboard.insertText(line);
  await page.keyboard.press("Enter");
}

test("a viewer sees colours at the terminal's own size, and its output only draws", async ({
  page,
  context,
  daemon,
  signIn,
}) => {
  const { pane } = await openShell({ page, daemon, signIn }, "view");
  await expect(button(page, "Type")).toHaveCount(0);
  await expect(page.getByRole("group", { name: "Session" }).getByRole("button")).toHaveCount(0);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("mine"));
  const asked = [];
  page.on("dialog", (dialog) => asked.push(dialog.message()) && dialog.dismiss());

  // tmux passes the link on untouched.
  const link = String.raw`\033Ptmux;\033\033[9;1H\033\033]8;;${daemon.url}/link\007a link\033\033]8;;\007\033\\`;
  const output = String.raw`\033]52;c;dGhlaXJz\007\033]2;theirs\007\033[38;2;255;128;0m%s\033[m \033[32m%s\033[m\n${link}`;
  daemon.tmux("send-keys", "-t", pane.id, `clear; printf '${output}' orange green; read x`, "Enter");
  await expect(screen(page).getByText("orange", { exact: true })).toHaveCSS("color", "rgb(255, 128, 0)");
  await expect(screen(page).getByText("green", { exact: true })).toHaveCSS("color", "rgb(78, 154, 6)");
  await screen(page).getByText("a link").hover({ force: true });
  await screen(page).getByText("a link").click({ force: true });
  await expect(screen(page).locator("> div")).toHaveCount(40);
  await page.mouse.wheel(0, 200);
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);

  daemon.tmux("resize-window", "-t", pane.id, "-x", "90", "-y", "20");
  await expect(screen(page).locator("> div")).toHaveCount(20);
  expect(asked).toEqual([]);
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("mine");
  await expect(page).toHaveTitle("deckd");
  await button(page, "Text").click();
  await expect(page.getByRole("group", { name: "Screen as text" })).toContainText("orange green");
});

test("typing is asked for, takes the page's keys, and goes on after deckd restarts", async ({
  page,
  daemon,
  signIn,
}) => {
  const session = await openShell({ page, daemon, signIn });
  await page.getByRole("group", { name: "Screen" }).click();
  await page.keyboard.type("zzz");
  await startTyping(page);
  await page.keyboard.type("echo b u h ? $((6*7)) 数\n");
  await expect(screen(page)).toContainText("b u h ? 42 数");
  await page.keyboard.type("cat -v\n");
  await page.keyboard.press("Escape");
  await page.keyboard.type("x\n");
  await expect(screen(page)).toContainText(/\^\[x.*\^\[x/s); // The second is from cat, so it runs.
  await page.keyboard.press("Control+c");
  await expect(screen(page)).toContainText("^C"); // Or the key could be lost with deckd.
  expect((await daemon.screen(session)).text).not.toContain("zzz");
  expect(await sizeOf(daemon, session)).toEqual([120, 40]);

  await daemon.kill();
  await expect(status(page)).toContainText("Keys are not sent");
  await page.keyboard.type("bzzz");
  await daemon.start();
  await expect(status(page)).toContainText("Typing.");
  await enter(page, "echo again$((1+1))");
  await expect(screen(page)).toContainText("again2");
  await expect(screen(page)).not.toContainText("zzz");

  await page.keyboard.press("Control+]");
  await expect(button(page, "Type")).toBeFocused();
  await page.keyboard.press("`");
  await expect(status(page)).toContainText("Typing.");
  await enter(page, "exit");
  await expect(status(page)).toHaveText("The terminal has closed.");
  await page.keyboard.press("b");
  await button(page, "Stop typing").click();
  await expect(page.getByRole("region", { name: "Terminal" })).toHaveCount(0);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test("the terminal pans, fits on request, has the missing keys, and gets its size back", async ({
    page,
    daemon,
    signIn,
  }) => {
    const session = await openShell({ page, daemon, signIn });
    const frame = page.getByRole("group", { name: "Screen" });
    const browser = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => browser.send("Input.dispatchTouchEvent", { type, touchPoints });
    const y = (await frame.boundingBox()).y + 50;
    await touch("touchStart", { x: 300, y });
    for (const x of [250, 200, 150]) await touch("touchMove", { x, y });
    await touch("touchCancel");
    await expect.poll(() => frame.evaluate(({ scrollLeft }) => scrollLeft)).toBeGreaterThan(0);

    await startTyping(page);
    await page.getByLabel("Fit to this window").tap();
    await expect.poll(async () => (await sizeOf(daemon, session))[0]).toBeLessThan(50);
    await enter(page, "echo ready$((1+1)); cat -vt");
    await expect(screen(page)).toContainText("ready2");
    for (const key of ["Esc", "Tab", "Up", "Left", "Enter"]) await button(page, key).tap();
    await expect(screen(page)).toContainText("^[^I^[[A^[[D");
    await button(page, "Ctrl-C").tap();
    await expect(screen(page)).toContainText("^C");
    await enter(page, "echo back$((1+1))");
    await expect(screen(page)).toContainText("back2");
    await button(page, "Stop typing").tap();
    await expect.poll(() => sizeOf(daemon, session)).toEqual([120, 40]);
    await expect(screen(page).locator("> div")).toHaveCount(40);
  });
});

test("an agent is started from a free slot, renamed, killed, resumed and removed", async ({ page, daemon, signIn }) => {
  await daemon.shell("First");
  await signIn();
  await page.keyboard.press("n");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Agent").selectOption("shell");
  await dialog.getByLabel("Title").fill("Second");
  await dialog.getByLabel("In a new worktree").check();
  await button(dialog, "Start").click();
  await expect(dialog.getByRole("alert")).toContainText("repository");
  await dialog.getByLabel("In a new worktree").uncheck();
  await dialog.getByLabel("Title").press("Enter");
  await expect(page.getByRole("heading", { name: "Second" })).toBeVisible();
  await expect(status(page)).toHaveText("View only.");

  await button(page, "Rename").click();
  await page.keyboard.type("Renamed\n");
  await expect(page.getByRole("heading", { name: "Renamed" })).toBeVisible();
  await expect(page.locator(".event[data-kind=rename]").first()).toContainText("Renamed");

  await button(page, "Kill").click();
  await expect(button(dialog, "Cancel")).toBeFocused();
  await button(dialog, "Kill").click();
  await expect(page.getByRole("region", { name: "Terminal" })).toHaveCount(0);
  await button(page, "Resume").click();
  await expect(status(page)).toHaveText("View only.");

  await button(page, "Remove").click();
  await expect(dialog).toContainText("ends the agent");
  await button(dialog, "Remove").click();
  await expect(page.getByRole("list", { name: "Live sessions" }).getByRole("link")).toContainText(["First"]);
  expect(await daemon.call("GET", "/v1/terminals")).toMatchObject([{ title: "First" }]);
});

test("lost agents are announced, and come back in their places", async ({ page, daemon, signIn }) => {
  await daemon.shell("First");
  await daemon.shell("Second");
  await signIn();
  daemon.crashTmux();
  const banner = page.getByRole("region", { name: "Lost agents" });
  await expect(banner).toContainText(/2 agents were lost.*First.*Second/);
  await button(banner, "Restore").click();
  await expect(page.getByRole("list", { name: "Live sessions" }).getByRole("heading")).toHaveText(["First", "Second"]);
  await expect(banner).toHaveCount(0);
});

test("without tmux, the free slot says how to install it", async ({ page, daemon, signIn }) => {
  await daemon.kill();
  daemon.env.PATH = daemon.home;
  await daemon.start();
  await signIn();
  await button(page, "Start an agent").click();
  await expect(page.getByRole("dialog")).toContainText("install tmux");
  await expect(button(page, "Start")).toHaveCount(0);
});

test("the real Claude Code is trusted, changes its mode, and is followed across /clear", async ({
  page,
  daemon,
  signIn,
}) => {
  needs(hasClaude, "Claude Code, or a network namespace for it,");
  test.slow();
  const patient = expect.configure({ timeout: 60_000 });
  installClaude(daemon);
  await signIn();
  await button(page, "Start an agent").click();
  await page.getByRole("dialog").getByLabel("Agent").selectOption("claude");
  await page.getByLabel("Title").fill("Real");
  await button(page, "Start").click();

  const trust = card(page, "Shows a dialog").getByRole("button", { name: /^Yes/ });
  await patient(trust).toBeEnabled();
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/dialog.png` });
  await trust.click();
  await patient(button(page, "Mode")).toBeVisible();
  await patient(page.locator(".session-head")).toContainText("Idle");
  await button(page, "Mode").click();
  await page.getByRole("dialog").getByRole("button", { name: /^plan/ }).click();
  await patient(screen(page)).toContainText("plan mode on");

  const before = page.url();
  await page.getByLabel("Message", { exact: true }).fill("A draft");
  await startTyping(page);
  await page.keyboard.type("/clear");
  await patient(screen(page)).toContainText("/clear");
  await page.keyboard.press("Enter");
  await patient(page).not.toHaveURL(before);
  await page.keyboard.type("both hands");
  await patient(screen(page)).toContainText("both hands");
  await expect(page.getByLabel("Message", { exact: true })).toHaveValue("A draft");
  await patient(button(page, "Mode")).toBeVisible();
  await expect(page.getByText(/claude --resume/)).toContainText(page.url().split("/").at(-1));
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/claude.png`, fullPage: true });
});

test("the composer warns of a message that is no prompt, and resumes the session after its exit", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  needs(hasClaude, "Claude Code, or a network namespace for it,");
  installClaude(daemon);
  const agent = await startAgent("Elsewhere");
  await signIn();
  await sessionCard(page, "Elsewhere").click();
  await button(page, "Resume under deckd").click();
  await expect(page.getByText("Now exit it in its own terminal")).toBeVisible();
  expect(await daemon.call("GET", "/v1/terminals")).toEqual([]);
  await agent.hook("SessionEnd", { reason: "prompt_input_exit" });
  await expect
    .poll(() => daemon.call("GET", "/v1/terminals"), { timeout: 30_000 })
    .toMatchObject([{ session: agent.id }]);
});

test("a conversation from the history is resumed with what was said", async ({ page, daemon, signIn }) => {
  needs(hasClaude, "Claude Code, or a network namespace for it,");
  const dir = installClaude(daemon);
  const past = new Transcript(daemon, { cwd: dir });
  past.path = past.path.replace("/projects/work/", `/projects/${dir.replace(/\W/g, "-")}/`);
  past.add({ type: "user", parentUuid: null, message: { role: "user", content: "Count the zebras" } });
  await signIn();
  await page.goto(`${daemon.url}/#/conversation?id=${past.id}`);
  await button(page, "Resume").click();
  await expect(screen(page)).toContainText("Count the zebras", { timeout: 45_000 });
});

test("a session in the user's own tmux shows a still screen on request", async ({ page, daemon, signIn }) => {
  needs(hasClaude, "Claude Code, or a network namespace for it,");
  daemon.startInOwnTmux(installClaude(daemon), "claude");
  await signIn("view");
  await sessionCard(page, "trusted").click({ timeout: 45_000 });
  await button(page, "Text").click();
  await expect(button(page, "Live")).toHaveCount(0);
  await expect(async () => {
    await button(page, "Read again").click();
    await expect(page.getByRole("group", { name: "Screen as text" })).toContainText("Claude Code", { timeout: 1000 });
  }).toPass();
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/still.png` });
});
