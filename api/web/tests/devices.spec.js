import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import axe from "axe-core";
import { button, card, expect, test } from "./support/fixtures.js";
import { checkLooks } from "./support/looks.js";

const pixels = (within) => within.getByRole("img").evaluate((canvas) => canvas.toDataURL());

async function add(page, kind, name, fill) {
  await button(page, "Add a device").click();
  await page.getByLabel("Kind").selectOption(kind);
  await page.getByLabel("Name, if you like").fill(name);
  await fill?.();
  await button(page, "Add").click();
  return card(page, name);
}

test("an admin adds a panel, sees what it would show, sets it and revokes it", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const mute = createServer((socket) => socket.destroy());
  await once(mute.listen(0, "127.0.0.1").unref(), "listening");
  const inNavigation = page.getByRole("navigation").getByRole("link", { name: "Devices" });
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  await expect(page.getByRole("region", { name: "Desk hardware" })).toBeVisible();
  await expect(inNavigation).toHaveCount(0);
  await page.getByRole("link", { name: "Boards, displays and keys" }).click();

  const shelf = await add(page, "pixoo", "shelf", () => page.getByLabel("Host").fill("no host at all"));
  await expect(page.getByRole("dialog")).toContainText("address is HOST or HOST:PORT");
  await page.getByLabel("Host").fill(`127.0.0.1:${mute.address().port}`);
  await button(page, "Add").click();
  await expect(shelf).toContainText("Down");
  await page.getByRole("link", { name: "System" }).first().click();
  const problems = page.getByRole("region", { name: "Problems" });
  await expect(problems).toContainText("The link to shelf is down");
  await problems.getByRole("link", { name: "Devices" }).click();
  const empty = await pixels(shelf);
  await (await startAgent("Fix the cart")).run("go test ./cart");
  await expect.poll(() => pixels(shelf)).not.toBe(empty);
  expect((await shelf.getByRole("img").boundingBox()).width % 64).toBe(0);

  await button(shelf, "Settings").click();
  await page.getByLabel("Brightness").fill("40");
  await button(page, "Save").click();
  const stored = async () => (await daemon.call("GET", "/v1/devices")).find(({ name }) => name === "shelf");
  await expect.poll(async () => (await stored()).hardware.brightness).toBe(40);

  await page.getByRole("link", { name: "Board" }).first().click();
  await inNavigation.click();
  await button(shelf, "Revoke").click();
  await button(page, "Revoke for good").click();
  await expect(page.getByText("No desk hardware yet")).toBeVisible();
  expect(await stored()).toBeUndefined();
  mute.close();
});

test("a scan fills in an address, keys are admitted, and a reader's token works", async ({ page, daemon, signIn }) => {
  mkdirSync(`${daemon.home}/bin`, { recursive: true });
  const adb = `#!/bin/sh\n[ "$1" = devices ] && echo "List of devices attached\nR58M1 device usb:1-1 model:Tab_A9"\n`;
  writeFileSync(`${daemon.home}/bin/adb`, adb, { mode: 0o755 });
  await signIn("admin");
  await page.goto(`${daemon.url}/#/devices`);

  const tablet = await add(page, "android", "tablet", async () => {
    await button(page, "Scan").click();
    await page.getByRole("button", { name: "R58M1" }).click();
  });
  await expect(tablet).toContainText("Android over USB · R58M1");

  const keys = await add(page, "streamdeck", "keys");
  await button(keys, "Admit").click();
  await page.getByRole("dialog").getByRole("combobox").selectOption("act");
  await expect(page.getByRole("dialog")).toContainText("equals a shell");
  await button(page.getByRole("dialog"), "Admit").click();
  await expect(keys.getByRole("definition").first()).toHaveText("act");

  const wall = await add(page, "eink", "wall", () => page.getByLabel("Screen size").fill("800x480"));
  const headers = { Authorization: `Bearer ${await page.locator(".secret").textContent()}` };
  expect((await fetch(`${daemon.url}/v1/reader/feed`, { headers })).status).toBe(200);
  await expect(wall).toContainText("Connected");
  await page.evaluate(axe.source);
  await page.setViewportSize({ width: 360, height: 740 });
  await checkLooks(page, "devices-phone");
});
