import { armed, button, card, expect, sessionCard, test } from "./support/fixtures.js";
import { acceptEdits } from "./support/fleet.js";

const signedOut = (page) => expect(page.getByRole("heading", { name: "You are signed out" })).toBeVisible();

test("a login link works once and leaves the address bar", async ({ page, context, browser, daemon }) => {
  await page.goto(daemon.url);
  await signedOut(page);
  await expect(page.getByText("deckctl web")).toBeVisible();

  const link = await daemon.loginLink();
  await page.goto(link);
  await expect(page.getByText("No agent is running")).toBeVisible();
  expect(page.url()).not.toContain("login");
  expect(await context.cookies()).toEqual([]);
  await page.reload();
  await expect(page.getByText("No agent is running")).toBeVisible();

  const other = await browser.newPage();
  await other.goto(link);
  await signedOut(other);
  await expect(other.getByText("already used")).toBeVisible();
  await other.close();
});

test("a new login replaces the old device, and signing out revokes it", async ({ page, daemon, signIn }) => {
  const scopes = async () => (await daemon.call("GET", "/v1/devices")).map(({ scope }) => scope);
  await signIn("view");
  await signIn("act");
  await expect.poll(scopes).toEqual(["act"]);
  await page.getByRole("link", { name: "System" }).click();
  await button(page, "Sign out").click();
  await signedOut(page);
  expect(await scopes()).toEqual([]);
});

test("a revoked browser is signed out and shows nothing more", async ({ page, daemon, signIn, startAgent }) => {
  await (await startAgent("Secret work")).run("make");
  await signIn();
  await expect(page).toHaveTitle("(1) deckd");
  const [device] = await daemon.call("GET", "/v1/devices");
  await daemon.call("DELETE", `/v1/devices/${device.id}`);
  await signedOut(page);
  await expect(page.getByText("Secret work")).toHaveCount(0);
  await expect(page).toHaveTitle("deckd");
});

test("the view scope is offered no action", async ({ page, daemon, signIn, startAgent }) => {
  await (await startAgent("Asks")).run("make");
  const done = await startAgent("Finishes");
  await done.finish("All set.");
  await signIn("view");
  await expect(card(page, "Asks")).toContainText("may look, but not answer");
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);

  await sessionCard(page, "Finishes").click();
  await expect(page.getByRole("region", { name: "Last reply" })).toContainText("All set.");
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  expect((await daemon.call("GET", `/v1/sessions/${done.id}`)).unseen).toBe(true);
});

test("the answer scope may allow once, but not widen or edit", async ({ page, signIn, startAgent }) => {
  await (await startAgent("Asks")).run("make", { suggestions: [acceptEdits] });
  await signIn("answer");
  await armed(page);
  await expect(card(page, "Asks").getByRole("button")).toHaveText(["Allow", "Deny", "Give a reason"]);
  await page.getByRole("link", { name: "System" }).click();
  await expect(page.getByRole("region", { name: "Supervision tree" })).toContainText("running");
  const buttons = page.getByRole("main").getByRole("button").filter({ hasNotText: "run without trouble" });
  await expect(buttons).toHaveText(["Admit…", "Use the dark theme", "Sign out", "Show prices"]);
});

test("an admin creates and revokes a token, and both are audited", async ({ page, daemon, signIn }) => {
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  await page.getByLabel("Token name").fill("desk lamp");
  await page.getByRole("combobox", { name: "Scope" }).selectOption("act");
  await expect(page.locator("#scope-meaning")).toContainText("equals a shell");
  await button(page, "Create token").click();
  const token = await page.locator(".secret").textContent();
  const whoAmI = () => fetch(`${daemon.url}/v1/me`, { headers: { Authorization: `Bearer ${token}` } });
  expect(await (await whoAmI()).json()).toMatchObject({ name: "desk lamp", scope: "act" });

  await button(page, "Revoke desk lamp").click();
  await button(page, "Revoke for good").click();
  await expect(page.getByRole("region", { name: "Audit log" })).toContainText(/revokeDevice.*createToken/);
  expect((await whoAmI()).status).toBe(401);
});

test("the System view shows a problem with its fix", async ({ page, daemon, signIn }) => {
  daemon.spawn("deckhook", ["claude"]).stdin.end("{not json");
  const problems = async () => (await daemon.call("GET", "/v1/status")).problems;
  await expect.poll(problems).toHaveLength(1);
  await signIn();
  await page.getByRole("link", { name: "System 1 problem" }).click();
  const [{ message, fix }] = await problems();
  await expect(page.getByRole("region", { name: "Problems" })).toContainText(`${message}Fix: ${fix}`);
});
