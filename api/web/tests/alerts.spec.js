import { once } from "node:events";
import { createServer } from "node:http";
import { button, expect, test } from "./support/fixtures.js";
import { look, phone } from "./support/phone.js";

test.use({ ...phone, timezoneId: "Asia/Tokyo" });

test("an admin adds, tests and removes a channel, and silences alerts", async ({ page, daemon, signIn }) => {
  test.slow();
  const receiver = createServer((_, response) => response.writeHead(403).end()).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  receiver.unref();
  const code = (await daemon.loginLink("view")).split("=").at(-1);
  const { name: tablet } = await daemon.call("POST", "/v1/logins/redeem", { code });
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  await page.getByRole("link", { name: "snooze and quiet hours" }).click();

  await button(page, "Add ntfy or a webhook").click();
  await page.getByLabel("Kind").selectOption("webhook");
  await page.getByLabel("URL").fill("nowhere");
  await button(page, "Add").click();
  await expect(page.getByText("The URL must be like")).toBeVisible();
  await page.getByLabel("URL").fill(`http://127.0.0.1:${receiver.address().port}/SECRET`);
  await page.getByLabel("Finished").uncheck();
  await look(page, "alerts-add");
  await button(page, "Add").click();
  await expect(page.getByText(/^whsec_/)).toBeVisible();
  await expect(page.getByText("Needs you, Failed, Budget, Stuck, when you are away")).toBeVisible();
  await button(page, "Test webhook").click();
  await expect(page.getByText("it answered 403 Forbidden")).toBeVisible();
  receiver.close();

  await button(page, "2 h").click();
  await expect(page.getByText("Snoozed until")).toBeVisible();
  await page.getByLabel("To", { exact: true }).fill("06:30");
  await button(page, "Set").click();
  await expect(page.getByText("Every day from 22:00 to 06:30, Asia/Tokyo time.")).toBeVisible();
  await button(page, `Mute ${tablet}`).click();
  await expect(button(page, `Unmute ${tablet}`)).toBeVisible();
  await page.reload();
  await expect(page.getByText(/^Failed at .*403 Forbidden/)).toBeVisible();
  await expect(page.getByText(/SECRET|whsec_/)).toHaveCount(0);
  await look(page, "alerts");

  await button(page, "Turn off").click();
  await expect(button(page, "Turn off")).toHaveCount(0);
  await button(page, "End the snooze").click();
  await expect(page.getByText("Alerts are on.")).toBeVisible();
  await button(page, "Remove webhook").click();
  await button(page, "Remove").click();
  await expect(page.getByText("None, so only an open page")).toBeVisible();
});

test("a phone can snooze, and is a sign of the person while it is in use", async ({ page, daemon, signIn }) => {
  await signIn("answer");
  await page.goto(`${daemon.url}/#/alerts`);
  await button(page, "30 min").click();
  await expect(page.getByText("Snoozed until")).toBeVisible();
  await expect(page.getByText("sign in with the admin scope")).toBeVisible();
  await expect(button(page, "Set")).toHaveCount(0);
  await expect.poll(async () => (await daemon.call("GET", "/v1/alerts")).where).toContain("the page or top is in use");
});
