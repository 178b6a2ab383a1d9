import { join } from "node:path";
import { composer, frames, openChat, queue, say, tapStream, thread } from "./support/chat.js";
import { hasClaude, installClaude } from "./support/claude.js";
import { armed, button, expect, needs, test } from "./support/fixtures.js";
import { Transcript } from "./support/transcripts.js";

async function past(daemon, exchanges = 1) {
  const transcript = new Transcript(daemon, { cwd: daemon.home, title: "Zebras" });
  for (let i = 0; i < exchanges; i++)
    transcript.prompt(`Question ${i}.`).reply(`Answer ${i}.${"\n\nMore.".repeat(i % 4)}`);
  await expect.poll(() => daemon.call("GET", `/v1/chats/${transcript.id}`).catch(() => undefined)).toBeTruthy();
  return transcript;
}

const topOf = async (locator) => (await locator.boundingBox()).y;

test("a reply streams as Markdown, keeps its nodes, and stays inert", async ({ page, daemon, signIn }) => {
  const stream = await tapStream(page);
  await signIn();
  await openChat(page, daemon, await past(daemon));
  await expect(thread(page)).toContainText("Answer 0.");
  const reply = thread(page).locator(".markdown").last();
  stream.put({ id: "r", kind: "reply", open: true, text: "First.\n\nIt is **bo" });
  await expect(reply.locator("strong")).toHaveText("bo");
  const first = await reply.getByText("First.").elementHandle();

  const markup = `<svg onload="document.title='taken'"><script>document.title='taken'</script></svg><img src=/x id=planted>`;
  const rest = `ld**.\r\n\r\n1. one\n\n2. two\n\n\`\`\`go\na := 1\n\nb := *p\n\`\`\`\n\n| a | b |\n| - | -: |\n| 1 | &lt;b&gt; &amp;amp; |\n\n${markup}\n\n[run](javascript:alert(1)) ![pixel](https://tracker.example/p.png) [docs](https://docs.example/a) End.`;
  for (const token of rest.match(/.{1,5}/gs)) {
    stream.append("r", token);
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  await expect(reply).toContainText("End.");
  const streamed = await reply.innerHTML();
  stream.put({ id: "r", kind: "reply", text: `First.\n\nIt is **bo${rest}` });
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  expect(await reply.innerHTML()).toBe(streamed);
  expect(await first.evaluate((node) => node.isConnected)).toBe(true);
  await expect(reply.locator("ol > li")).toHaveText(["one", "two"]);
  await expect(reply.getByRole("cell", { name: "<b> &amp;" })).toHaveCSS("text-align", "right");
  await expect(reply).toContainText(markup);
  await expect(reply).toContainText("pixel (tracker.example) docs (docs.example)");
  await expect(reply.locator("a")).toHaveText(["pixel", "docs"]);
  await expect(reply.locator("a").last()).toHaveAttribute("href", "https://docs.example/a");
  await expect(reply.locator("svg, script, img")).toHaveCount(0);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await button(reply, "Copy the code").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("a := 1\n\nb := *p");

  stream.put({ id: "t", kind: "thinking", text: "Perhaps stripes." });
  stream.put({
    id: "c",
    kind: "tool",
    tool: { name: "Bash", summary: "ls", command: "ls", output: "no such zoo", result: "failed" },
  });
  stream.put({
    id: "e",
    kind: "tool",
    tool: { name: "Edit", summary: "z.go", diff: "@@ -1 +1 @@\n-old\n+new\n", result: "succeeded" },
  });
  await expect(thread(page).locator(".line.added")).toHaveText("+new");
  await expect(thread(page).getByText(/Perhaps stripes|no such zoo/)).toHaveCount(0);
  await button(page, "Thought").click();
  await button(page, "Bash ls Failed").click();
  await expect(thread(page).getByText(/Perhaps stripes|no such zoo/)).toHaveCount(2);
});

test("the view follows the end, and nothing moves it once one has scrolled up", async ({ page, daemon, signIn }) => {
  const stream = await tapStream(page);
  await signIn();
  await openChat(page, daemon, await past(daemon, 250));
  await expect(thread(page).getByText("Answer 249.")).toBeInViewport();
  stream.put({ id: "r", kind: "reply", open: true, text: `${"Line.\n\n".repeat(60)}So far.` });
  await expect(thread(page).getByText("So far.")).toBeInViewport();

  const read = thread(page).getByText("Question 248.");
  await read.scrollIntoViewIfNeeded();
  await expect(button(page, "Go to the end")).toBeVisible();
  const place = await topOf(read);
  stream.append("r", `${"\n\nLine.".repeat(30)}\n\nThe end.`);
  await expect(thread(page)).toContainText("The end.");
  await frames(page);
  expect(Math.abs((await topOf(read)) - place)).toBeLessThan(1.5);

  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route("**/thread?*", (route) => held.then(() => route.continue()));
  const toTop = () => thread(page).evaluate((frame) => void (frame.scrollTop = -frame.scrollHeight));
  const oldest = thread(page).getByText("Question 200.");
  await expect(async () => {
    await toTop();
    await expect(button(page, "Loading…")).toBeInViewport({ timeout: 500 });
    await expect(oldest).toBeInViewport({ timeout: 500 });
  }).toPass();
  await frames(page);
  const before = await topOf(oldest);
  release();
  await expect(thread(page).getByText("Answer 199.")).toBeAttached();
  await frames(page);
  expect(Math.abs((await topOf(oldest)) - before)).toBeLessThan(1.5);

  stream.refusing = true;
  await stream.cut();
  await expect(page.getByText("This may be out of date.")).toBeVisible();
  stream.refusing = false;
  await expect(page.getByText("This may be out of date.")).toBeHidden();
  await expect(oldest).toBeInViewport();

  await expect(async () => {
    await toTop();
    await expect(thread(page).getByText("Question 0.")).toBeInViewport({ timeout: 200 });
  }).toPass({ intervals: [50] });
  await expect.poll(() => page.locator(".block").count()).toBeLessThanOrEqual(100);
  await button(page, "Go to the end").click();
  await expect(thread(page).getByText("Answer 249.")).toBeInViewport();
});

test("a session in a terminal is answered and queued for, and a stop gives the text back once", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await startAgent("Stripes");
  new Transcript(daemon, agent).prompt("Count them.");
  await signIn();
  await page.getByRole("link", { name: "Stripes" }).click();
  await page.getByRole("link", { name: "Open as chat" }).click();
  await expect(page.getByText("This conversation runs in a terminal, and your messages go there.")).toBeVisible();
  await expect(thread(page)).toContainText("Count them.");
  await expect(button(page, "Fork")).toBeHidden();
  await expect(button(page, "Model")).toHaveCount(0);
  const { decision } = await agent.run("make count");
  await armed(page);
  await button(page, "Allow").click();
  expect((await decision).behavior).toBe("allow");

  const long = `Second ${"word ".repeat(200)}end`;
  for (const text of ["First", long, "Third", "Fourth"]) await say(page, text);
  await daemon.call("POST", `/v1/chats/${agent.id}/messages`, { text: "From elsewhere" });
  const row = (text) => queue(page).getByRole("listitem").filter({ hasText: text });
  await expect(row("From elsewhere")).toBeVisible();
  await button(row("Third"), "Remove").click();
  await expect(row("Third")).toHaveCount(0);
  await button(row("Fourth"), "Edit").click();
  await expect(composer(page)).toHaveValue("Fourth");
  await expect(composer(page)).toBeFocused();

  await page.reload();
  await button(page, "Stop").click();
  const returned = `First\n\n${long}\n\nFourth`;
  await expect(composer(page)).toHaveValue(returned);
  await expect(queue(page)).toBeHidden();
  await page.reload();
  await expect(thread(page)).toContainText("Count them.");
  await expect(composer(page)).toHaveValue(returned);
});

test("a long queue comes back whole after a stop, without what has left it", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await startAgent("Stripes");
  await signIn();
  await openChat(page, daemon, agent);
  for (const text of ["Removed", "Stopped"]) await say(page, text);
  await page.goto(`${daemon.url}/#/system`);
  await expect(composer(page)).toBeHidden();

  const [removed] = (await daemon.call("GET", `/v1/chats/${agent.id}`)).messages;
  await daemon.call("DELETE", `/v1/sessions/${agent.id}/messages/${removed.id}`);
  for (let i = 0; i < 20; i++) await daemon.call("POST", `/v1/chats/${agent.id}/messages`, { text: `Other ${i}` });
  await daemon.call("POST", `/v1/sessions/${agent.id}/stop`);
  await openChat(page, daemon, agent);
  await expect(composer(page)).toHaveValue("Stopped");
});

test("a new build, and a phone that ends its tab, keep the draft with its image", async ({ page, daemon, signIn }) => {
  await signIn();
  await openChat(page, daemon, await past(daemon));
  await page.locator("input[type=file]").setInputFiles(join(import.meta.dirname, "../public/icons/badge.png"));
  const image = page.getByRole("list", { name: "Attachments" }).getByRole("img");
  await expect(image).toBeVisible();
  await composer(page).fill("Half a thought");
  await page.evaluate(() => {
    document.dispatchEvent(new Event("visibilitychange"));
    Storage.prototype.setItem = () => undefined; // Nothing that it does on leaving counts.
  });
  let stage = "away";
  await page.route("**/build.json", (route) => {
    if (stage !== "back") return stage === "away" ? route.abort() : route.continue();
    stage = "told";
    return route.fulfill({ json: "newer" });
  });
  const reloaded = page.waitForEvent("load");
  await daemon.kill();
  await daemon.start();
  stage = "back";
  await reloaded;
  await expect(composer(page)).toHaveValue("Half a thought");
  await expect(image).toBeVisible();
});

test("a send whose reply is lost keeps its text and image, and counts once", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await startAgent("Stripes");
  await signIn();
  await openChat(page, daemon, agent);
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.locator("input[type=file]").setInputFiles(join(import.meta.dirname, "../public/icons/badge.png"));
  const image = page.getByRole("list", { name: "Attachments" }).getByRole("img");
  await expect(image).toBeVisible();
  await composer(page).fill("Only once");
  await composer(page).press("Enter");
  await expect(page.getByText("deckd did not confirm your message.")).toBeVisible();

  await daemon.kill();
  await expect(thread(page)).toContainText("Last seen: ");
  await daemon.start();
  await expect(thread(page)).not.toContainText("Last seen: ");
  await page.reload();
  await expect(composer(page)).toHaveValue("Only once");
  await expect(image).toBeVisible();
  await composer(page).press("Enter");
  await expect(composer(page)).toHaveValue("");
  expect((await daemon.call("GET", `/v1/chats/${agent.id}`)).messages).toHaveLength(1);
  await expect(image).toBeHidden();
});

test("a turn counts as seen only once its end is in view", async ({ page, daemon, signIn, startAgent }) => {
  const agent = await startAgent("Stripes");
  const transcript = new Transcript(daemon, agent).prompt("Count them.").reply(`Start.${"\n\nLine.".repeat(80)}`);
  let marks = 0;
  page.on("request", (request) => (marks += request.url().endsWith("/seen")));
  await signIn();
  await openChat(page, daemon, agent);
  await thread(page).getByText("Start.").scrollIntoViewIfNeeded();
  await expect(button(page, "Go to the end")).toBeVisible();
  transcript.reply("Twelve.");
  await agent.finish("Twelve.");
  await expect(page.getByRole("status", { name: "Reply" })).toHaveText("Twelve.");
  await expect(page).toHaveTitle("(1) deckd");
  await frames(page);
  expect(marks).toBe(0);
  await button(page, "Go to the end").click();
  await expect(page).toHaveTitle("deckd");
});

test("a turn that hit a limit says so, and offers another agent", async ({ page, daemon, signIn, startAgent }) => {
  const [agent, next] = [await startAgent("Stripes"), await startAgent("Handed over")];
  await agent.hook("StopFailure", { error: "rate_limit", last_assistant_message: "You have hit your limit" });
  await page.route("**/chat/options", (route) => route.fulfill({ json: { agents: ["claude", "codex"], folders: [] } }));
  await page.route("**/switch", (route) => route.fulfill({ json: { id: next.id } }));
  await signIn();
  await openChat(page, daemon, agent);
  await expect(thread(page).locator(".failure")).toContainText("limit");
  await button(page, "go on with another agent").click();
  await page.getByLabel("What to do next").fill("Finish it");
  const asked = page.waitForRequest("**/switch");
  await button(page, "Switch").click();
  expect((await asked).postDataJSON()).toEqual({ agent: "codex", text: "Finish it" });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Handed over");
});

test("what cannot be done is not offered, or says why", async ({ page, daemon, signIn }) => {
  const conversation = await past(daemon);
  await signIn();
  await page.getByRole("link", { name: "Chat", exact: true }).click();
  await expect(page.getByText("deckd finds no agent on its PATH.")).toBeVisible();
  await page.goto(`${daemon.url}/#/chat/nothing-like-it`);
  await expect(button(page, "Try again")).toBeVisible();
  await openChat(page, daemon, conversation);
  await composer(page).fill("Go on");
  await composer(page).press("Enter");
  await expect(page.locator(".chat-dock").getByRole("alert")).toContainText(/install/i);
  await expect(composer(page)).toHaveValue("Go on");

  await page.goto("about:blank");
  await signIn("view");
  await openChat(page, daemon, conversation);
  await button(page, "More").click();
  await expect(page.getByText("This browser may read, but not write.")).toBeVisible();
  await expect(page.locator(".chat-pane").getByRole("button", { name: /Fork|Switch|Send|Model/ })).toHaveCount(0);
});

test("a new chat takes its choices from Claude Code, which is asked only then", async ({ page, daemon, signIn }) => {
  needs(hasClaude, "Claude Code, or a network namespace for it,");
  test.slow();
  const patient = expect.configure({ timeout: 60_000 });
  installClaude(daemon);
  let asked = 0;
  page.on("request", (request) => (asked += request.url().endsWith("/menu")));
  await signIn();
  await page.keyboard.press("i");
  await expect(composer(page)).toBeFocused();
  await composer(page).fill("no /command");
  await frames(page);
  expect(asked).toBe(0);

  await composer(page).fill("/co");
  const options = page.getByRole("listbox").getByRole("option");
  await patient(options.first()).toHaveAttribute("aria-selected", "true");
  await page.keyboard.press("ArrowDown");
  const second = await options.nth(1).locator("strong").textContent();
  await page.keyboard.press("Tab");
  await expect(composer(page)).toHaveValue(`${second} `);
  await composer(page).fill("/compac");
  await expect(options.first()).toContainText("/compact");
  await page.keyboard.press("Enter");
  await expect(composer(page)).toHaveValue("/compact ");

  const pick = async (picker, choice) => {
    await page.getByTitle(picker, { exact: true }).click();
    await page.getByRole("dialog").getByRole("button", { name: choice }).click({ timeout: 60_000 });
    await patient(page.getByRole("dialog")).toBeHidden();
  };
  await pick("Effort", "low");
  await pick("Mode", /^plan/);
  await composer(page).fill("Count the zebras");
  await composer(page).press("Enter");
  await patient(thread(page)).toContainText("Count the zebras");
  await patient(composer(page)).toHaveValue("");
  await expect(composer(page)).toBeFocused();
  await pick("Mode", /^acceptEdits/);
  const { settings } = await daemon.call("GET", `/v1/chats/${page.url().split("/").at(-1)}`);
  expect(settings).toEqual({ effort: "low", mode: "acceptEdits" });
  await page.setViewportSize({ width: 360, height: 740 });
  await expect(button(page, "Folders")).toBeInViewport({ ratio: 0.99 });
  await say(page, "/clear ");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("New chat");
});
