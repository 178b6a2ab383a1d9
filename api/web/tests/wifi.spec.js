import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { connect } from "node:tls";
import { button, card, expect, needs, test } from "./support/fixtures.js";

const openssl = "/usr/bin/openssl";

/** Calls deckd as a board that speaks JSON lines. */
async function greet(port, firmware, credential) {
  const socket = connect({ host: "127.0.0.1", port, rejectUnauthorized: false, ...credential }).unref();
  const lines = createInterface({ input: socket });
  lines.on("error", () => {});
  const frames = [];
  lines.on("line", (line) => line.startsWith("{") && frames.push(JSON.parse(line)));
  socket.write("GET /v1/link HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: deck-link\r\nConnection: Upgrade\r\n\r\n");
  expect(String(await once(lines, "line"))).toContain("101");
  const send = (frame) => socket.write(`${JSON.stringify(frame)}\n`);
  send({ hello: { protocol: 1, boardId: "AA:06", type: "tile", firmware } });
  const heard = async (name) => {
    await expect.poll(() => frames.some((frame) => frame[name])).toBe(true);
    return frames.find((frame) => frame[name])[name];
  };
  return { send, heard };
}

test("an admin adopts a board and updates it", async ({ page, daemon, signIn }) => {
  needs(existsSync(openssl), "OpenSSL");
  await daemon.kill();
  Object.assign(daemon.env, { DECKD_TLS_ADDRESS: "127.0.0.1", DECKD_TLS_PORT: "0", DECKD_TLS_PANEL_PORT: "0" });
  await daemon.start();
  const keyFile = `${daemon.home}/board.key`;
  const request = "req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=board -keyout".split(" ");
  const csr = execFileSync(openssl, [...request, keyFile], { stdio: "pipe" }).toString("base64");
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  await page.getByRole("link", { name: "Boards, displays and keys" }).click();

  await button(page, "Adopt a Wi-Fi board").click();
  await page.getByLabel("IP address").fill("127.0.0.1");
  await page.getByLabel("Name, if you like").fill("shelf");
  await button(page, "Adopt").click();
  await expect(page.getByRole("dialog")).toContainText("expose lan");
  await daemon.call("POST", "/v1/reach", { exposure: "lan" });
  await button(page, "Adopt").click();
  await expect(page.getByText("wifi:127.0.0.1")).toBeVisible();
  const { port } = new URL((await daemon.call("GET", "/v1/reach")).panel_url);
  const stranger = await greet(port, "1.0");
  stranger.send({ seq: 1, certRequest: { csr } });
  const cert = `-----BEGIN CERTIFICATE-----\n${(await stranger.heard("certIssued")).cert}\n-----END CERTIFICATE-----\n`;
  await expect(page.getByRole("dialog")).toHaveCount(0);
  const credential = { cert, key: readFileSync(keyFile) };
  const board = await greet(port, "1.0", credential);

  const buffer = Buffer.alloc(600_000, "image");
  await button(card(page, "shelf"), "Update").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("image").setInputFiles({ name: "app.bin", mimeType: "application/x-bin", buffer });
  await dialog.getByLabel("The version").fill("2.0");
  await button(dialog, "Update").click();
  expect((await board.heard("firmwareOffer")).sha256).toBe(createHash("sha256").update(buffer).digest("base64"));
  board.send({ firmwareStatus: { state: "FIRMWARE_DOWNLOADING", percent: 40 } });
  await expect(dialog.getByRole("progressbar")).toHaveAttribute("value", "0.4");
  await greet(port, "2.0", credential);
  await expect(dialog).toContainText("Version 2.0 runs on the board.");
  await button(dialog, "Close").click();

  await page.getByRole("link", { name: "System" }).click();
  const listed = page.getByRole("region", { name: "Devices" }).getByRole("listitem").filter({ hasText: "shelf" });
  await expect(listed).toContainText(/Connected( from 127\.0\.0\.1)? · added by/);
});
