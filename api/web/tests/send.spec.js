import { button, card, expect, sessionCard, test } from "./support/fixtures.js";

const field = (within) => within.getByRole("textbox", { name: "Message" });
const outbox = (page) => page.getByRole("region", { name: "Messages" }).getByRole("listitem");
const textsOf = async (daemon, { id }) =>
  (await daemon.call("GET", `/v1/sessions/${id}`)).messages.map(({ text }) => text);

async function openWorking({ page, signIn, startAgent }, scope) {
  const agent = await startAgent("Busy");
  await signIn(scope);
  await sessionCard(page, "Busy").click();
  await expect(page.getByRole("region", { name: "Timeline" })).toBeVisible();
  return agent;
}

test("messages queue, can be cancelled, and go when the turn ends", async ({ page, signIn, startAgent }) => {
  const agent = await openWorking({ page, signIn, startAgent });
  await page.keyboard.press("c");
  await page.keyboard.type("Never mind");
  await page.keyboard.press("Enter");
  await expect(field(page)).toHaveValue("");
  await page.keyboard.type("<b>One</b>");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("Two");
  await page.keyboard.press("Enter");
  await expect(outbox(page)).toContainText([/Queued.*Never mind.*still running/, /Queued.*<b>One<\/b>/]);

  await page.getByRole("link", { name: "← Board" }).click();
  await expect(sessionCard(page, "Busy")).toContainText("2 queued");
  await sessionCard(page, "Busy").click();
  await button(outbox(page).first(), "Cancel").click();
  await expect(outbox(page)).toContainText([/Queued.*One/, /Cancelled.*Never mind/]);

  expect(JSON.stringify(await agent.finish("First part done."))).toContain("<b>One</b>\\nTwo");
  await agent.finish("Second part done.");
  await expect(outbox(page).first()).toContainText(/Delivered.*Two.*by Stop hook · the turn goes on/s);
  await expect(page.locator(".event[data-kind=message]")).toContainText([
    /Stop hook.*One/,
    /Cancelled.*Never mind/,
    /One/,
    /Never mind/,
  ]);
});

test("steering is offered during a turn, and goes with the next tool", async ({ page, signIn, startAgent }) => {
  const agent = await openWorking({ page, signIn, startAgent });
  const call = await agent.startTool("Bash", { command: "make" });
  await field(page).fill("Use tabs");
  await button(page, "Steer this turn").click();
  await expect(outbox(page)).toContainText(["steers the turn"]);
  expect(JSON.stringify(await agent.hook("PostToolUse", call))).toContain("Use tabs");
  await agent.finish("Done.");
  await expect(button(page, "Steer this turn")).toHaveCount(0);
});

test("Enter that confirms Japanese input sends nothing", async ({ page, context, daemon, signIn, startAgent }) => {
  const agent = await openWorking({ page, signIn, startAgent });
  await field(page).focus();
  const browser = await context.newCDPSession(page);
  await browser.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await browser.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await browser.send("Input.insertText", { text: "日本" });
  // Safari's order: the composition ends first.
  await browser.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await page.keyboard.type("go");
  await page.keyboard.press("Enter");
  await expect(field(page)).toHaveValue("");
  expect(await textsOf(daemon, agent)).toEqual(["日本go"]);
});

test("a message whose reply is lost stays, and counts once when resent", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await openWorking({ page, signIn, startAgent });
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await field(page).fill("Only once");
  await field(page).press("Enter");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Sending it again is safe");
  await page.reload();
  await expect(field(page)).toHaveValue("Only once");
  await field(page).press("Enter");
  await expect(field(page)).toHaveValue("");
  expect(await textsOf(daemon, agent)).toEqual(["Only once"]);

  await field(page).fill("Only once");
  await field(page).press("Enter");
  await expect(outbox(page)).toHaveCount(2);
});

test("a draft outlives a refusal, other views and its session", async ({ page, signIn, startAgent }) => {
  const agent = await openWorking({ page, signIn, startAgent });
  const long = "word ".repeat(14_000);
  await field(page).fill(long);
  await button(page, "Send").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("over 64 KiB");
  await page.getByRole("link", { name: "System" }).click();
  await expect(field(page)).toHaveCount(0);
  await page.goBack();
  await expect(field(page)).toHaveValue(long);

  await field(page).focus();
  await agent.hook("SessionEnd", { reason: "other" });
  await expect(page.getByText("It takes no messages now.")).toBeVisible();
  await expect(field(page)).toBeFocused();
  await expect(button(page, "Send")).toBeDisabled();
});

test("a reply from the inbox stays open when the turn is seen elsewhere", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const agent = await startAgent("Notes");
  await agent.finish("Shall I publish?");
  await signIn();
  await button(card(page, "Notes"), "Reply").click();
  await page.keyboard.type("Yes, ");
  await daemon.call("POST", `/v1/sessions/${agent.id}/seen`, {});
  await expect(page).toHaveTitle("deckd");
  await page.keyboard.type("just do it");
  await page.keyboard.press("Enter");
  await expect(card(page, "Notes")).toHaveCount(0);
  await expect(page.getByText(/^Queued · /)).toBeVisible();
  expect(await textsOf(daemon, agent)).toEqual(["Yes, just do it"]);
});

test("the answer scope sees the queue, but cannot write or cancel", async ({ page, daemon, signIn, startAgent }) => {
  await (await startAgent("Notes")).finish("Shall I publish?");
  const agent = await openWorking({ page, signIn, startAgent }, "answer");
  await daemon.call("POST", `/v1/sessions/${agent.id}/messages`, { text: "From elsewhere" });
  await expect(outbox(page)).toContainText(["From elsewhere"]);
  await expect(field(page).or(button(page, "Cancel"))).toHaveCount(0);
  await page.keyboard.press("Escape");
  await expect(card(page, "Notes").getByRole("button")).toHaveText(["Mark seen"]);
});

test("a simulated agent takes a message", async ({ page, daemon, signIn }) => {
  await daemon.call("POST", "/v1/sim", { sessions: 1 });
  await signIn();
  await sessionCard(page).click();
  await field(page).fill("How is it going?");
  await field(page).press("Enter");
  await expect
    .poll(
      async () => {
        for (const { id } of await daemon.call("GET", "/v1/requests"))
          await daemon.call("POST", `/v1/requests/${id}/answer`, { decision: "deny" });
        return outbox(page).allTextContents();
      },
      { timeout: 45_000 },
    )
    .toEqual([expect.stringMatching(/^Delivered/)]);
});
