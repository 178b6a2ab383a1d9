import { button, expect, sessionCard, test } from "./support/fixtures.js";
import { daysAgo, Transcript } from "./support/transcripts.js";

const field = (page) => page.getByLabel("Search conversations");
const hits = (page) => page.getByRole("region", { name: "Conversations" }).getByRole("link");

test("a search opens a long conversation at its match, and the way back keeps it", async ({ page, daemon, signIn }) => {
  const markup = '<img src=x onerror="throw 1">';
  const long = new Transcript(daemon, { title: `Long ${markup}`, at: daysAgo(9), cwd: "/src/billing" });
  for (let i = 0; i < 250; i++) {
    if (i === 170) long.reply(`A **zebra** (a+b) ${markup}`);
    else long.prompt(`step ${i}`, { isSidechain: i === 171 });
  }
  for (let i = 0; i < 22; i++) new Transcript(daemon, { title: `Short ${i}` }).reply("hello");
  await signIn("view");
  await page.keyboard.press("h");
  await expect(hits(page)).toHaveCount(20);
  await button(page, "More conversations").click();
  await expect(hits(page)).toHaveCount(23);
  await page.getByLabel("Project").selectOption("/src/shop");
  await field(page).fill('"zebra* (a+b)');
  await expect(page.getByText("No conversation matches")).toBeVisible();
  await page.getByLabel("Project").selectOption("");
  await expect(hits(page).locator("mark").first()).toHaveText("zebra");
  await expect(hits(page).locator("mark").first()).toHaveCSS("display", "inline");

  await field(page).press("ArrowDown");
  await page.keyboard.press("Enter");
  const found = page.locator("[aria-current=true]");
  await expect(found).toBeFocused();
  await expect(found).toBeInViewport();
  await expect(found.locator("strong")).toHaveText("zebra");
  await expect(found).toContainText(markup);
  expect(await page.evaluate(() => [...CSS.highlights.get("found")].map(String))).toContain("zebra");
  await expect(page.getByText("step 171")).toHaveCount(0);
  await page.getByLabel("Show subagents").check();
  await expect(page.getByText("step 171")).toBeVisible();
  await page.getByRole("link", { name: "Later" }).last().click();
  await expect(page.getByText("201–250 of 250").first()).toBeInViewport();
  await page.getByRole("link", { name: "First" }).first().click();
  await expect(page.getByText("step 0")).toBeVisible();

  await page.keyboard.press("Escape");
  await expect(field(page)).toHaveValue('"zebra* (a+b)');
  await expect(hits(page)).toBeFocused();
});

test("a stale search is cancelled, and half-composed text is never sent", async ({ page, context, daemon, signIn }) => {
  new Transcript(daemon, { title: "Korean" }).prompt("설정을 바꿔 주세요");
  new Transcript(daemon, { title: "Slow" }).prompt("slow");
  await signIn();
  await page.keyboard.press("h");
  await expect(hits(page)).toHaveCount(2);
  const asked = [];
  await page.route("**/v1/history?*", (route) => {
    asked.push(new URL(route.request().url()).searchParams.get("q"));
    if (asked.at(-1) !== "slow") return route.continue();
  });
  await page.keyboard.press("/");
  await page.keyboard.insertText("slow");
  await expect.poll(() => asked).toEqual(["slow"]);

  const cancelled = page.waitForEvent("requestfailed");
  const keyboard = await context.newCDPSession(page);
  await field(page).selectText();
  await keyboard.send("Input.imeSetComposition", { text: "서", selectionStart: 1, selectionEnd: 1 });
  await page.waitForTimeout(400); // Longer than the pause after which typed text is sent.
  await keyboard.send("Input.insertText", { text: "설정" });
  await expect(hits(page)).toHaveText([/Korean/]);
  expect((await cancelled).url()).toContain("q=slow");
  expect(asked).toEqual(["slow", "설정"]);
});

test("a live session and its conversation link to each other", async ({ page, daemon, signIn, startAgent }) => {
  const agent = await startAgent("Still going");
  const transcript = new Transcript(daemon, agent).prompt("first words");
  await signIn();
  await sessionCard(page, "Still going").click();
  await page.getByRole("link", { name: "Read the whole conversation" }).click();
  await expect(page.getByRole("region", { name: "Entries" })).toContainText("first words");
  transcript.reply("later words");
  await agent.finish("later words");
  await expect(page.getByRole("region", { name: "Entries" })).toContainText("later words");
  await page.getByRole("link", { name: "Open the live session" }).click();
  await expect(page.getByRole("region", { name: "Facts" })).toContainText("$0.30");
});
