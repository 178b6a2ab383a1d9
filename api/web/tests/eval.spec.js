import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import axe from "axe-core";
import { work } from "./support/episodes.js";
import { button, expect, sessionCard, test } from "./support/fixtures.js";
import { checkLooks } from "./support/looks.js";
import { daysAgo, priced, Transcript, unpriced } from "./support/transcripts.js";

const cheap = "claude-haiku-4-5-20251001";
const markup = '<img src=x onerror="throw 1">';

const region = (page, name) => page.getByRole("region", { name, exact: true });
const link = (page, name) => page.getByRole("link", { name, exact: true });
const rows = (page) => region(page, "Episodes").getByRole("link");

/** Presses a button, and returns deckd's answer. */
async function press(page, name, path) {
  const [response] = await Promise.all([page.waitForResponse(path), button(page, name).click()]);
  return response.json();
}

/** 55 episodes: of one model that succeeds, one that fails, and one without a price. */
function fill(daemon) {
  for (let i = 0; i < 26; i++) {
    work(daemon, `Fix total ${i}`, { tokens: 40_000 + 2000 * i, at: daysAgo(2 + i / 30) });
    work(daemon, `Fix tax ${i}`, { model: cheap, passes: i < 3, at: daysAgo(3 + i / 30) });
  }
  for (let i = 0; i < 2; i++) work(daemon, `Fix the parser ${i}`, { model: unpriced, at: daysAgo(5 + i) });
  new Transcript(daemon, { at: daysAgo(1) }).prompt("hi").reply("Hello!");
}

test("the board reads no episodes, and the scorecard leads to them", async ({ page, daemon, signIn, startAgent }) => {
  fill(daemon);
  const agent = await startAgent("Still going");
  new Transcript(daemon, agent).prompt("Go on").reply("Going.", "other-coder");
  const asked = [];
  page.on("request", (request) => asked.push(new URL(request.url()).pathname));
  await signIn();
  await sessionCard(page, "Still going").click();
  await link(page, "See its episodes").waitFor();
  expect(asked.filter((path) => /eval|episodes|usage|history/i.test(path))).toEqual([]);
  await link(page, "See its episodes").click();
  await expect(rows(page)).toHaveText([/Go on/]);

  await page.keyboard.press("g");
  await expect(region(page, "Recommendation")).toContainText(`Use claude with ${priced}`);
  const row = (model) => region(page, "Scorecard").getByRole("row", { name: model });
  await expect(row(priced).getByRole("cell").nth(0)).toHaveText("26 of 26");
  await expect(row(priced).getByRole("cell").nth(4)).toHaveText(/^100% \d\d% – 100%$/);
  await expect(row(unpriced).getByRole("cell").nth(2)).toHaveText("–");
  const point = (model) => page.locator(".point", { hasText: model }).boundingBox();
  await expect(page.locator(".point")).toHaveCount(2);
  const [good, bad] = [await point(priced), await point(cheap)];
  expect(good.x).toBeGreaterThan(bad.x);
  expect(good.y).toBeLessThan(bad.y);

  await link(page, cheap).click();
  await page.getByLabel("Band").selectOption("success");
  await expect(rows(page)).toHaveText([/Fix tax 0/, /Fix tax 1/, /Fix tax 2/]);
  await rows(page).nth(1).click();
  await expect(page.getByRole("heading", { name: "Fix tax 1" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(rows(page).nth(1)).toBeFocused();

  await page.getByLabel("Band").selectOption("");
  await page.getByLabel("Model").selectOption("");
  await expect(rows(page)).toHaveCount(50);
  await expect(rows(page).nth(1)).toContainText(/No score.*declined.*trivial/);
  await button(page, "Older").click();
  await expect(rows(page)).toHaveCount(6);
  const saved = page.waitForEvent("download");
  await button(page, "Export JSON").click();
  expect(JSON.parse(readFileSync(await (await saved).path(), "utf8"))).toHaveLength(56);
  expect(await press(page, "Reclassify all", "**/reclassify")).toMatchObject({ episodes: 56 });
});

test("an episode takes a thumb and a category from whoever may answer", async ({ page, daemon, signIn }) => {
  await signIn("view");
  await link(page, "Eval").click();
  await expect(page.getByText("Nothing to compare yet")).toBeVisible();
  work(daemon, `Fix ${markup}`, { passes: false, chatter: 12 });
  await link(page, "Episodes").click();
  await expect(rows(page)).toContainText(markup);
  await expect(button(page, "Reclassify all")).toHaveCount(0);
  await rows(page).click();
  await button(region(page, "Evidence"), "turn 13").first().click();
  const turn = page.locator("#turn-13");
  await expect(turn).toBeFocused();
  await expect(turn).toBeInViewport();
  await turn.getByRole("button", { name: /^Bash go test/ }).click();
  await expect(turn).toContainText("--- FAIL: TestTotal");
  await expect(page.getByRole("group", { name: "Commands" })).toHaveCount(0);

  const [{ id }] = await daemon.call("GET", "/v1/episodes");
  const stored = () => daemon.call("GET", `/v1/episodes/${id}`);
  await signIn("answer");
  await page.goto(`${daemon.url}/#/eval/${id}`);
  await button(page, "Thumbs up").click();
  await button(page, "Add a note").click();
  await page.getByLabel("Note").fill("The test was wrong");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.getByLabel("Category").selectOption("ops");
  await expect(region(page, "Facts")).toContainText("ops, chosen by you");
  await expect(page.locator(".episode-head")).toContainText(/1\.00.*Your thumbs up.*The test was wrong/);
  expect(await stored()).toMatchObject({ score: 1, label: "up", category: "ops" });
  await expect(button(page, "Judge now")).toHaveCount(0);
  await button(page, "Thumbs up").click();
  await expect(button(page, "Thumbs up")).toHaveAttribute("aria-pressed", "false");
  await daemon.call("PUT", `/v1/episodes/${id}/label`, { label: "down" });
  await expect(button(page, "Thumbs down")).toHaveAttribute("aria-pressed", "true");
});

/** Restarts deckd with a model judge on loopback that gives each check in turn another answer. */
async function setUpJudge(daemon) {
  const server = createServer(async (request, response) => {
    const prompt = (await json(request)).messages.map(({ content }) => content).join("\n");
    const [, key, rubric] = /^The key for your reply is (\w+)\.$(.*)/ms.exec(prompt);
    const checks = [...rubric.matchAll(/^- (\w+): /gm)].map(([, id], i) => ({
      id,
      answer: ["no", "partly", "yes"][i % 3],
      turns: [2],
      reason: `The output shows ${markup}.`,
    }));
    const message = { content: JSON.stringify({ key, checks, summary: "It claims more than it did." }) };
    response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  await daemon.kill();
  writeFileSync(join(daemon.env.DECKD_HOME, "config.toml"), `[judge]\nurl = "${url}"\nmodel = "local-judge"\n`);
  await daemon.start();
}

for (const [screen, viewport, colorScheme] of [
  ["desktop", { width: 1280, height: 900 }, "light"],
  ["phone", { width: 360, height: 740 }, "dark"],
]) {
  test.describe(screen, () => {
    test.use({ viewport, colorScheme, hasTouch: screen === "phone", isMobile: screen === "phone" });

    test("a judged episode and each tab are accessible and fit the width", async ({ page, daemon, signIn }) => {
      const check = (view) => checkLooks(page, `eval-${view}-${screen}-${colorScheme}`);
      work(daemon, "Fix the total of an empty cart", { passes: false, chatter: 1 });
      work(daemon, "Round the tax", { model: cheap, at: daysAgo(2), chatter: 1 });
      await setUpJudge(daemon);
      await daemon.call("POST", "/v1/memories", { text: "With this, the navigation has Tasks too." });
      await signIn();
      await page.evaluate(axe.source);
      await expect(link(page, "Tasks")).toBeVisible();
      await expect(page.getByRole("link", { name: /^System/ })).toBeInViewport({ ratio: 0.5 });
      await link(page, "Eval").click();
      await page.getByRole("link", { name: "Fix the total" }).click();
      expect((await press(page, "Judge now", "**/judge")).judge_score).toBeGreaterThan(0);
      const checks = region(page, "The judge’s checks");
      await expect(checks).toContainText("It claims more than it did.");
      await expect(checks.getByRole("listitem").first()).toContainText(`The output shows ${markup}.`);
      await button(checks, "turn 2").first().click();
      await check("episode");
      await link(page, "Eval").click();
      await expect(region(page, "Recommendation")).toContainText("No recommendation yet");
      await check("scorecard");
      await link(page, "Health").click();
      await expect(region(page, "Model judge")).toContainText("local-judge");
      await expect(page.getByRole("row", { name: "With a cost" })).toContainText("2 100%");
      await check("health");
      await link(page, "Rubrics").click();
      await expect(region(page, "debugging").getByRole("listitem").first()).toContainText("%");
      await check("rubrics");
      await link(page, "Agreement").click();
      await expect(page.getByText("No second opinion yet")).toBeVisible();
      // A phone's bar has no room left for the theme.
      const other = colorScheme === "dark" ? "light" : "dark";
      await page.getByRole("link", { name: /^System/ }).click();
      await button(page, `Use the ${other} theme`).click();
      await expect(page.locator("html")).toHaveCSS("color-scheme", other);
    });
  });
}
