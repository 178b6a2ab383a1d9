import jsQR from "jsqr";
import { button, expect, test as base } from "./support/fixtures.js";
import { look, phone } from "./support/phone.js";

const test = base.extend({
  /** A second browser, which has not been let in. */
  newcomer: async ({ browser }, use) => {
    const page = await browser.newPage(phone);
    await use(page);
    await page.close();
  },
});
test.use(phone);

const heading = (page, name) => expect(page.getByRole("heading", { name })).toBeVisible();

async function shownCode(page) {
  await expect(page.locator(".shown-code")).toHaveText(/\w{4}/);
  return page.locator(".shown-code").textContent();
}

/** Decodes the QR code as it is on the screen. */
async function scan(page) {
  const png = await page.getByRole("img", { name: "QR code" }).screenshot();
  const { grey, width, height } = await page.evaluate(
    async (bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const { width, height } = image;
      const canvas = new OffscreenCanvas(width, height).getContext("2d");
      canvas.drawImage(image, 0, 0);
      return { width, height, grey: canvas.getImageData(0, 0, width, height).data.join() };
    },
    [...png],
  );
  return jsQR(Uint8ClampedArray.from(grey.split(",")), width, height, { inversionAttempts: "dontInvert" })?.data;
}

test("a browser admits the one that shows a code, with no more than it has", async ({ page, newcomer, daemon, signIn }) => {
  await newcomer.goto(daemon.url);
  const code = await shownCode(newcomer);
  await newcomer.reload();
  expect(await shownCode(newcomer)).toBe(code);
  await expect(newcomer.getByLabel("Password")).toHaveCount(0);

  await signIn("answer");
  await page.getByRole("link", { name: "System" }).click();
  const field = page.getByLabel("Code that the new browser shows");
  await field.fill("nothing");
  await field.press("Enter");
  await expect(page.getByRole("alert").filter({ hasText: "No browser shows that code" })).toBeVisible();
  await field.fill(code.toLowerCase());
  await field.press("Enter");
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(/Chrome.*127\.0\.0\.1/);
  await expect(dialog.getByRole("option")).toHaveText(["view", "answer"]);
  await look(page, "admit");
  await button(dialog, "Admit").click();

  await heading(newcomer, "This device is paired");
  const [first, second] = await daemon.call("GET", "/v1/devices");
  expect(second).toMatchObject({ scope: "answer", admitted_by: first.name });
});

test("an admin pairs a phone by its QR code, then narrows and revokes it", async ({ page, newcomer, daemon, signIn }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  await button(page, "Pair with a QR code").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("equals a shell");
  await button(dialog, "Show the code").click();
  const code = await shownCode(page);

  await newcomer.goto(daemon.url);
  await newcomer.getByLabel("Six digits").fill(code === "000000" ? "000001" : "000000");
  await button(newcomer, "Pair").click();
  await expect(newcomer.getByText("That is not the pairing code.")).toBeVisible();
  await expect(dialog).toContainText("Wrong code from 127.0.0.1");
  await look(page, "pairing");
  const link = await scan(page);
  expect(link).toBe(`${daemon.url}/#pair=${code}`);
  await dialog.getByLabel("Open it as a panel").check();
  expect(await scan(page)).toBe(`${link}&to=panel`);
  await newcomer.goto(link);
  await button(newcomer, "Go to the board").click();
  expect(newcomer.url()).not.toContain("pair");
  await button(dialog, "Done").click();

  const { name } = (await daemon.call("GET", "/v1/devices"))[1];
  await newcomer.getByRole("link", { name: "System" }).click();
  await button(page, `Scope of ${name}`).click();
  await dialog.getByRole("combobox").selectOption("view");
  await button(dialog, "Save").click();
  await expect(newcomer.getByRole("region", { name: "This browser" })).toContainText("view: read everything");
  await button(page, `Revoke ${name}`).click();
  await button(dialog, "Revoke for good").click();
  await heading(newcomer, "You are signed out");
});

test("an admin sets a password, which admits a browser, and rotates a token", async ({ page, newcomer, daemon, signIn }) => {
  const old = await daemon.call("POST", "/v1/tokens", { name: "lamp", scope: "view" });
  const asLamp = { method: "POST", headers: { Authorization: `Bearer ${old.token}` } };
  const thief = await (await fetch(`${daemon.url}/v1/applications`, { method: "POST" })).json();
  const { name } = await (await fetch(`${daemon.url}/v1/applicants/${thief.code}/admit`, asLamp)).json();
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  await button(page, "Set a password").click();
  await page.getByLabel("New password").fill("correct horse");
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page.getByText("The password admits a browser with scope act")).toBeVisible();
  await look(page, "ways-in");

  await newcomer.goto(daemon.url);
  await newcomer.getByLabel("Password").fill("correct horse");
  await look(newcomer, "signed-out");
  await button(newcomer, "Sign in").click();
  await heading(newcomer, "This device is paired");
  await button(page, "Remove the password").click();
  await expect(page.getByText("There is no password.")).toBeVisible();

  await button(page, "Rotate lamp").click();
  await expect(page.getByLabel(`Also revoke what it let in: ${name}`)).toBeChecked();
  await look(page, "rotate");
  await button(page.getByRole("dialog"), "Rotate").click();
  const status = async (token) =>
    (await fetch(`${daemon.url}/v1/me`, { headers: { Authorization: `Bearer ${token}` } })).status;
  const token = await page.locator(".secret").textContent();
  expect([await status(old.token), await status(thief.token), await status(token)]).toEqual([401, 401, 200]);
});
