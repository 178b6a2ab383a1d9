import { armed, button, card, expect, test } from "./support/fixtures.js";
import { acceptEdits, askToEdit, questions } from "./support/fleet.js";

test("allow and deny reach the held hook", async ({ page, signIn, startAgent }) => {
  await signIn();
  const agent = await startAgent("Build");
  const first = await agent.run("make build");
  await expect(card(page, "Build")).toContainText(`make buildin ${agent.cwd}`);
  await expect(page).toHaveTitle("(1) deckd");
  await expect(page.getByRole("status", { name: "Arrivals" })).toHaveText("Build asks: make build");
  await button(page, "Allow").click();
  expect(await first.decision).toEqual({ behavior: "allow" });
  await expect(card(page, "Build")).toHaveCount(0);
  await expect(page).toHaveTitle("deckd");

  const second = await agent.run("make install");
  await button(page, "Deny").click();
  expect(await second.decision).toMatchObject({ behavior: "deny" });
});

test("always covers the exact action, and a grant is a choice of its own", async ({ page, signIn, startAgent }) => {
  await signIn();
  const agent = await startAgent("Build");
  const first = await agent.run("touch a", { suggestions: [acceptEdits] });
  await page.getByRole("button", { name: "Always" }).click();
  expect(await first.decision).toEqual({ behavior: "allow" });
  const again = await agent.hook("PermissionRequest", { tool_name: "Bash", tool_input: { command: "touch a" } });
  expect(again.hookSpecificOutput.decision).toEqual({ behavior: "allow" });

  const edit = await askToEdit(agent);
  await expect(page.locator(".line.removed")).toHaveText("-const attempts = 3");
  await expect(page.locator(".line.added")).toHaveText("+const attempts = 5");
  await page.getByRole("button", { name: /edit/i }).click();
  expect(await edit.decision).toEqual({ behavior: "allow", updatedPermissions: [acceptEdits] });
});

test("an edited command runs instead", async ({ page, signIn, startAgent }) => {
  const asked = await (await startAgent("Build")).run("make all");
  await signIn();
  await button(page, "Edit command").click();
  await page.getByLabel("Command to run instead").fill("make test");
  await button(page, "Run edited command").click();
  expect(await asked.decision).toEqual({ behavior: "allow", updatedInput: { command: "make test" } });
});

test("questions take one choice, several, or free text", async ({ page, signIn, startAgent }) => {
  const all = [...questions, { ...questions[0], question: "And in tests?" }];
  const asked = await (await startAgent("Cache")).ask("AskUserQuestion", { questions: all });
  await signIn();
  const [store, scope, tests] = all.map(({ question }) => page.getByRole("group", { name: question }));
  await armed(page);
  await store.getByLabel("Memory").check();
  await scope.getByLabel("Reviews").check();
  await scope.getByLabel("Prices").check();
  await expect(button(page, "Send answer")).toBeDisabled();
  await tests.getByLabel("Redis").check();
  await tests.getByLabel("Your own answer").fill("a fake");
  await expect(tests.getByLabel("Redis")).not.toBeChecked();
  await button(page, "Send answer").click();
  expect((await asked.decision).updatedInput.answers).toEqual({
    "Which store should the cache use?": "Memory",
    "What should be cached?": "Prices, Reviews",
    "And in tests?": "a fake",
  });
});

test("a plan is shown as Markdown and approved", async ({ page, signIn, startAgent }) => {
  const plan = "1. Add a **test**\n2. Fix it\n";
  const asked = await (await startAgent("Router")).ask("ExitPlanMode", { plan });
  await signIn();
  await expect(card(page, "Router").getByRole("listitem")).toHaveText(["Add a test", "Fix it"]);
  await expect(page.getByRole("button", { name: "Always" })).toHaveCount(0);
  await button(page, "Allow").click();
  expect(await asked.decision).toEqual({ behavior: "allow", updatedInput: { plan } });
});

test("a subagent's request is held only while the page is visible, and can be released", async ({
  page,
  signIn,
  startAgent,
}) => {
  const sent = [];
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload))));
  await signIn();
  const agent = await startAgent("Audit");
  const subagent = { agent_id: "a1", agent_type: "reviewer" };
  await agent.hook("SubagentStart", subagent);
  const asked = await agent.ask("WebFetch", { url: "https://example.com/spec" }, subagent);
  await expect(card(page, "Subagent reviewer")).toContainText('"url": "https://example.com/spec"');
  await expect(page.getByRole("timer")).toHaveText(/^\d+ s$/);
  await button(page, "Release to terminal").click();
  expect(await asked.decision).toBeUndefined();

  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await expect.poll(() => sent.at(-1)).toEqual({ watching: false });
  expect(sent[0]).toMatchObject({ watching: true });
});

test("a command that is too long to show says so, and cannot be edited", async ({ page, signIn, startAgent }) => {
  await (await startAgent("Long")).run(`echo ${"word ".repeat(20_000)}`);
  await signIn();
  await expect(card(page, "Long")).toContainText("too long to show whole");
  await expect(button(page, "Show the whole command")).toBeVisible();
  await expect(button(page, "Edit command")).toHaveCount(0);
});

test("a late answer is told who won and keeps its text", async ({ page, daemon, signIn, startAgent }) => {
  const agent = await startAgent("Race");
  const asked = await agent.run("make");
  await signIn();
  await page.route("**/answer", async (route) => {
    await daemon.answer(agent, { decision: "allow" });
    await route.continue();
  });
  await button(page, "Give a reason").click();
  await page.getByLabel("What the agent is told").fill("use the script");
  await button(page, "Deny and tell it").click();
  await expect(card(page, "Race").getByRole("alert")).toContainText("owner answered allow first");
  await expect(card(page, "Race").getByRole("figure")).toContainText("use the script");
  expect(await asked.decision).toEqual({ behavior: "allow" });
  await button(page, "Dismiss").click();
  await expect(card(page, "Race")).toHaveCount(0);
});

test("an answer whose reply is lost is resent under its key and counts once", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await startAgent("Lossy");
  const asked = await agent.run("make");
  await signIn();
  const keys = [];
  await page.route("**/answer", async (route) => {
    const tries = keys.push(route.request().headers()["idempotency-key"]);
    if (tries === 3) return route.continue();
    if (tries === 2) await route.fetch();
    await route.abort();
  });
  await button(page, "Allow").click();
  await expect(page.getByRole("status", { name: "Messages" })).toHaveText("Allowed: make");
  expect(await asked.decision).toEqual({ behavior: "allow" });
  expect(keys).toEqual([expect.any(String), keys[0], keys[0]]);
  const events = await daemon.call("GET", `/v1/sessions/${agent.id}/events`);
  expect(events.filter(({ kind }) => kind === "answer")).toHaveLength(1);
});

test("a denial that the terminal overtook is reported", async ({ page, signIn, startAgent }) => {
  const agent = await startAgent("Race");
  const asked = await agent.run("make");
  await signIn();
  await button(page, "Deny").click();
  await asked.decision;
  await agent.hook("PostToolUse", asked.call);
  await expect(page.getByRole("status", { name: "Messages" })).toContainText("The terminal answered first");
});

test("a command that its agent cannot run edited offers no editing", async ({ page, signIn, startAgent }) => {
  await (await startAgent("Fixed")).run("make");
  await page.route("**/v1/requests/*", async (route) => {
    const request = await (await route.fetch()).json();
    await route.fulfill({ json: { ...request, editable: undefined } });
  });
  await signIn();
  await armed(card(page, "Fixed"));
  await expect(button(page, "Edit command")).toHaveCount(0);
});

test("a closed question takes no free text, and one for a number says so", async ({ page, signIn, startAgent }) => {
  await (await startAgent("Form")).ask("AskUserQuestion", { questions });
  await page.route("**/v1/requests/*", async (route) => {
    const request = await (await route.fetch()).json();
    const form = [
      { ...request.questions[0], closed: true },
      { text: "How many?", number: true },
    ];
    await route.fulfill({ json: { ...request, questions: form } });
  });
  await signIn();
  await expect(card(page, "Form").getByRole("radio")).toHaveCount(2);
  await expect(card(page, "Form").getByRole("textbox")).toHaveAccessibleName("A number");
});
