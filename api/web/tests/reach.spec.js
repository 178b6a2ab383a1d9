import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { button, expect, test } from "./support/fixtures.js";

/** Makes loopback stand for the LAN. */
async function prepare(daemon) {
  await daemon.kill();
  Object.assign(daemon.env, { DECKD_TLS_ADDRESS: "127.0.0.1", DECKD_TLS_PORT: "0", DECKD_TLS_PANEL_PORT: "0" });
  await daemon.start();
}

test("an admin exposes deckd, sees the CA's fingerprint, and closes it again", async ({ page, daemon, signIn }) => {
  await prepare(daemon);
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  const network = page.getByRole("region", { name: "Network" });
  const choose = async (name) => {
    await button(network, "Change exposure…").click();
    await page.getByRole("radio", { name }).check();
    await button(page, "Apply").click();
  };
  await choose(/^LAN/);
  await expect(network).toContainText("From deckd's own CA");
  const { url, ca } = await daemon.call("GET", "/v1/reach");
  await expect(network).toContainText(url);
  await expect(network).toContainText(ca.fingerprint.replaceAll(":", " "));
  const download = await page.request.get(daemon.url + (await network.getByRole("link").getAttribute("href")));
  expect(await download.text()).toBe(readFileSync(ca.file, "utf8"));

  await page.getByRole("link", { name: "Workers and hub" }).click();
  await page.getByLabel("Its name").fill("rack");
  await button(page, "Make its token").click();
  await expect(page.locator(".secret")).toContainText(`relay set ${url} --token`);
  await expect(page.locator(".secret")).toContainText(`--pin ${ca.fingerprint}`);
  await page.goBack();

  await choose(/^Off/);
  await expect(network).toContainText("deckd listens only on this machine.");
  expect((await daemon.call("GET", "/v1/reach")).urls).toEqual([]);
});

test("a browser with a panel's bundle needs no pairing", async ({ browser, daemon, startAgent }) => {
  await prepare(daemon);
  await daemon.call("POST", "/v1/reach", { exposure: "lan" });
  const file = join(daemon.home, "panel.pem");
  const pair = daemon.spawn("deckctl", ["pair", "wall", "--bundle", file, "--scope", "view"]);
  expect(await once(pair, "exit")).toEqual([0, null]);
  const { panel_url: origin } = await daemon.call("GET", "/v1/reach");
  await startAgent("Fix login");

  const context = await browser.newContext({
    ignoreHTTPSErrors: true,
    clientCertificates: [{ origin, certPath: file, keyPath: file }],
  });
  const panel = await context.newPage();
  await panel.goto(origin);
  await expect(panel.getByRole("link", { name: "Fix login" })).toBeVisible();
  await panel.getByRole("link", { name: "System" }).click();
  await expect(panel.getByRole("region", { name: "This browser" })).toContainText("wall");
  await expect(panel.getByRole("region", { name: "Network" })).toContainText(origin);
  await expect(button(panel, "Change exposure…")).toBeHidden();
  await context.close();
});
