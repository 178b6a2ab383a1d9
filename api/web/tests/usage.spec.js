import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { button, card, expect, sessionCard, test } from "./support/fixtures.js";
import { daysAgo, priced, Transcript, unpriced, usePlan } from "./support/transcripts.js";

test.use({ timezoneId: "Asia/Seoul" });

const region = (page, name) => page.getByRole("region", { name, exact: true });
const row = (page, name) => page.getByRole("row", { name });

async function save(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await download.path());
}

test("usage is charted, grouped and downloaded, and an unknown cost is never $0", async ({ page, daemon, signIn }) => {
  const scripts = [];
  page.on("request", (request) => scripts.push(request.url()));
  await signIn("view");
  await page.keyboard.press("u");
  await button(page, "Show all time").click();
  await expect(page.getByText("No usage yet")).toBeVisible();
  expect(scripts.join()).not.toContain("plot");

  new Transcript(daemon, { title: '=SUM(A1), "x"', at: Date.parse("2024-08-30T23:30:00Z") }).reply("a").reply("b");
  new Transcript(daemon, { cwd: "/src/local", at: daysAgo(2) }).reply("c", unpriced, 7);
  await page.getByLabel("Range").selectOption("7d");
  await expect(region(page, "Total")).toContainText(`No price for ${unpriced}`);
  await expect(row(page, "/src/local")).toContainText("unpriced");
  await expect(region(page, "Total")).not.toContainText("$");

  await page.getByLabel("Range").selectOption("custom");
  await expect(row(page, "Total")).toContainText("> $0.60");
  await page.getByLabel("Group by").selectOption("session");
  await expect(row(page, "=SUM")).toContainText("$0.60");
  const csv = (await save(page, "Download CSV")).toString().split("\r\n");
  expect(csv[1]).toContain(`,200000,0,0,0,2,0.6,,,"claude","/src/shop","'=SUM(A1), ""x"""`);
  expect(csv[2]).toContain(`,7,0,0,0,1,,"${unpriced}",`);

  await page.getByLabel("From").fill("2024-08-29");
  await page.getByLabel("To", { exact: true }).fill("2024-08-31");
  await page.getByLabel("Group by").selectOption("day");
  await page.reload();
  await expect(row(page, "2024-08-31")).toContainText("$0.60");
  await expect(row(page, "Total")).not.toContainText(">");

  // The right third of the canvas holds the one bar, in the colour of its legend.
  await expect
    .poll(() =>
      page.locator("canvas").evaluate((canvas) => {
        const at = (share) =>
          canvas.getContext("2d").getImageData(canvas.width * share, canvas.height * 0.7, 1, 1).data;
        const colour = getComputedStyle(document.querySelector(".swatch")).color;
        return [0.21, 0.825].map((share) => `rgb(${at(share).slice(0, 3).join(", ")})` === colour);
      }),
    )
    .toEqual([false, true]);
  await page.getByRole("img", { name: "Bars of cost" }).press("ArrowLeft");
  await expect(page.locator("figcaption")).toHaveText(`2024-08-31$0.60${priced}$0.60`);
  await page.keyboard.press("ArrowLeft");
  await expect(page.locator("figcaption")).toHaveText(`2024-08-30–${priced}–`);
  await expect(button(page, "Add a budget")).toHaveCount(0);
});

test("a long scan shows its progress", async ({ page, daemon, signIn }) => {
  await signIn();
  // A real scan cannot be held halfway.
  const held = [];
  await page.route("**/v1/usage*", (route) => held.push(route));
  const status = await daemon.call("GET", "/v1/index");
  await page.route("**/v1/index", (route) =>
    route.fulfill({ json: { ...status, usage: { running: true, done: 125e6, total: 500e6 } } }),
  );
  await page.getByRole("link", { name: "Usage" }).click();
  await expect(page.getByRole("progressbar", { name: "Counting usage: 125 MB of 500 MB" })).toBeVisible();
  for (const route of held) await route.continue();
  await expect(page.getByText("No usage in these days")).toBeVisible();
});

test("a card shows its cost, and a budget warns, stops and frees it", async ({ page, daemon, signIn, startAgent }) => {
  usePlan(daemon);
  const agent = await startAgent("Spend a little");
  await signIn("admin");
  new Transcript(daemon, agent).reply("a", unpriced, 7).reply("b");
  await agent.startTool("Bash", { command: "ls" });
  await expect(sessionCard(page, "Spend a little")).toContainText("> $0.30");
  await expect(sessionCard(page, "Spend a little")).toContainText(`no price for ${unpriced}`);

  await page.keyboard.press("u");
  await expect(region(page, "Plan limits")).toContainText(/codex · 5-hour70%\d+ min left at this rate.*Resets in 3 h/);
  const budgets = region(page, "Budgets");
  await button(budgets, "Add a budget").click();
  await page.getByLabel("Covers").selectOption("session");
  await page.getByRole("combobox", { name: "Session", exact: true }).selectOption(agent.id);
  await page.getByLabel("Cap in US dollars").fill("0");
  await page.keyboard.press("Enter");
  await expect(budgets.getByRole("alert")).toBeVisible();
  await page.getByLabel("Cap in US dollars").fill("0.35");
  await page.keyboard.press("Enter");
  await expect(budgets).toContainText("> $0.30 of $0.35Nearly spent");
  await expect(budgets).toContainText(`cannot cap ${unpriced}`);

  await button(budgets, "Change").click();
  await page.getByLabel("Cap in US dollars").fill("0.25");
  await button(budgets, "Save").click();
  await expect(budgets).toContainText("> $0.30 of $0.25Exceeded");
  await page.keyboard.press("b");
  await expect(sessionCard(page, "Spend a little")).toContainText("Over budget");
  await expect(card(page, "Spend a little")).toContainText("$0.25");
  await button(card(page, "Spend a little"), "Mark seen").click();
  await expect(page.getByRole("article", { name: "Over budget" })).toHaveCount(0);

  await page.getByRole("link", { name: "Usage" }).click();
  await button(budgets, "Remove").click();
  await button(budgets, "Remove the cap").click();
  await expect(budgets).toContainText("None.");
  await page.keyboard.press("b");
  await expect(sessionCard(page, "Spend a little")).not.toContainText("Over budget");
});

test("System lists prices, backs up, and prunes only after a preview", async ({ page, signIn, startAgent }) => {
  const agent = await startAgent("Old work");
  await agent.hook("SessionEnd", { reason: "other" });
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  await button(page, "Show prices").click();
  await page.getByLabel("Filter models").fill(priced);
  await expect(row(page, priced).first().getByRole("cell")).toContainText(["3", "15"]);
  expect(gunzipSync(await save(page, "Download a backup")).includes("SQLite format 3")).toBe(true);

  await button(page, "Preview pruning").click();
  await expect(page.getByText("There is nothing to prune")).toBeVisible();
  await page.getByLabel("Older than").fill("1s");
  await expect(async () => {
    await button(page, "Preview pruning").click();
    await expect(page.getByText("This would drop")).toBeVisible({ timeout: 500 });
  }).toPass();
  await button(page, "Prune for good").click();
  await expect(page.getByText("Dropped")).toBeVisible();
  await page.evaluate((id) => (location.hash = `#/session/${id}`), agent.id);
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText("details expired");
});
