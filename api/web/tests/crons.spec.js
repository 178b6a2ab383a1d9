import { button, expect, test } from "./support/fixtures.js";

test.use({ viewport: { width: 360, height: 740 }, timezoneId: "Australia/Lord_Howe" });

const open = (page, tab) => page.evaluate((name) => (location.hash = `#/tasks/${name}`), tab);
const rows = (page, name) => page.getByRole("region", { name, exact: true }).getByRole("listitem");
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

test("crons are added, run, disabled and removed on a phone", async ({ page, daemon, signIn }) => {
  await signIn();
  await open(page, "crons");
  const [dialog, crons] = [page.getByRole("dialog"), rows(page, "Crons")];

  await button(page, "Add a cron").click();
  await dialog.getByLabel("Name").fill("report <b>");
  await dialog.getByLabel("Schedule").fill("0 0 30 2 *");
  await dialog.getByLabel("Title").fill("Write the report");
  await dialog.getByLabel("Workspace").selectOption("scratch");
  await button(dialog, "Add").click();
  await expect(dialog.getByRole("alert")).toContainText("never fires");
  await dialog.getByLabel("Schedule").fill("30 2 29 2 *");
  await button(dialog, "Add").click();
  await expect(crons).toHaveText([/report <b>30 2 29 2 \* · Australia\/Lord_Howe.*Next Feb 29, \d+, 02:30/]);

  await button(page, "Run report <b>").click();
  await expect(crons).toContainText(["Task #1 · queued"]);
  await expect(page.getByText("will not start by themselves")).toBeVisible();
  await button(page, "Disable report <b>").click();
  await expect(crons).toContainText(["Disabled"]);

  await button(page, "Set up dreaming").click();
  await dialog.getByLabel("Model").fill("sonnet");
  await button(dialog, "Save").click();
  await expect(crons).toHaveText([/dreaming0 4 \* \* \*.*Disabled.*sonnet/, /report/]);
  await button(page, "Enable report <b>").click();
  await expect(crons.last()).toContainText("Next");
  expect(await overflow(page)).toBeLessThanOrEqual(0);

  await button(page, "Remove report <b>").click();
  await button(dialog, "Remove").click();
  await expect(crons).toHaveCount(1);
  await daemon.call("DELETE", "/v1/crons/dreaming");
  await expect(crons).toHaveCount(0);
});

test("memories are added, searched and removed on a phone", async ({ page, daemon, signIn }) => {
  await daemon.call("POST", "/v1/memories", { text: `Deploy on weekdays ${"x".repeat(200)}` });
  await signIn();
  await open(page, "memory");
  const [dialog, memories] = [page.getByRole("dialog"), rows(page, "Memory")];

  await daemon.call("POST", "/v1/memories", { text: "The checkout tests need <b>STRIPE_KEY</b>" });
  await button(page, "Add a memory").click();
  await dialog.getByLabel("Lesson").fill("Set STRIPE_KEY for a checkout test");
  await dialog.getByLabel("Tags").fill("tests, stripe");
  await button(dialog, "Add").click();
  await expect(dialog).toContainText(/Added memory 3.*much like.*need <b>STRIPE_KEY<\/b>/);
  await button(dialog, "Done").click();
  await expect(memories).toHaveText([/Set STRIPE_KEY.*tests stripe/, /need/, /Deploy/]);
  expect(await overflow(page)).toBeLessThanOrEqual(0);

  await page.getByLabel("Search", { exact: true }).fill("checkout?");
  await expect(memories).toHaveCount(2);
  await page.getByLabel("With tags").fill("stripe");
  await expect(memories).toHaveText([/Set STRIPE_KEY/]);
  await button(page, "Remove memory 3").click();
  await button(dialog, "Remove").click();
  await expect(page.getByText("None found.")).toBeVisible();
});
