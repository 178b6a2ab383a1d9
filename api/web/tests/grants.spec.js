import { createHash } from "node:crypto";
import { join } from "node:path";
import { button, expect, test } from "./support/fixtures.js";

test.use({ ignoreHTTPSErrors: true });

test("an assistant is approved by its code, reads a briefing, replies and is revoked", async ({ page, browser, daemon, signIn }) => {
  await daemon.kill();
  Object.assign(daemon.env, { DECKD_TLS_ADDRESS: "127.0.0.1", DECKD_TLS_PORT: "0", DECKD_TLS_PANEL_PORT: "0" });
  await daemon.start();
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  const card = page.getByRole("region", { name: "Outside assistants" });
  await button(card, "Turn on").click();
  await expect(card).toContainText("until deckd has an HTTPS address");
  await button(card, "Turn off").click();
  const { url } = await daemon.call("POST", "/v1/reach", { exposure: "lan" });
  await button(card, "Turn on").click();
  await expect(card).toContainText(`${url}/mcp`);

  const post = async (path, options) => (await page.request.post(url + path, options)).json();
  const [redirect_uri, code_verifier] = [`${url}/manifest.json`, "v".repeat(43)];
  const { client_id } = await post("/oauth/register", { data: { client_name: "Dot <b>", redirect_uris: [redirect_uri] } });
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const query = new URLSearchParams({ client_id, redirect_uri, response_type: "code", code_challenge, code_challenge_method: "S256" });
  const tab = await browser.newPage();
  // The code is not read from the tab, which answers no question while its next load is held.
  const waiting = await tab.request.get(`${url}/oauth/authorize?${query}`);
  const [, code] = /id="code">([^<]+)/.exec(await waiting.text());
  expect(await waiting.text()).toContain("Dot &lt;b&gt;");
  await tab.goto(waiting.url(), { waitUntil: "commit" });
  await card.getByLabel("Code that").fill(code.toLowerCase());
  await button(card, "Review").click();
  await expect(page.getByRole("dialog")).toContainText("Dot <b>");
  const back = tab.waitForRequest((request) => request.url().startsWith(redirect_uri));
  await button(page, "Approve").click();
  const granted = new URL((await back).url()).searchParams.get("code");
  await tab.close();
  const { access_token } = await post("/oauth/token", {
    form: { grant_type: "authorization_code", client_id, code: granted, code_verifier },
  });
  const use = (name, args) =>
    post("/mcp", {
      headers: { Authorization: `Bearer ${access_token}` },
      data: { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } },
    });

  const row = card.getByRole("listitem", { name: "Dot <b>" });
  const upload = async (label, file) => {
    const chooser = page.waitForEvent("filechooser");
    await button(row, label).click();
    await (await chooser).setFiles(file);
  };
  const text = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
  await upload("Share a file…", text("plan.md", "Ship on Friday?"));
  await expect(row).toContainText("Briefing: plan.md");
  expect((await use("read_briefing", { id: "b1" })).result.content[0].text).toBe("Ship on Friday?");
  await use("leave_reply", { briefing: "b1", text: "<img src=x> Wait for **Monday**." });
  await upload("Avatar…", text("fake.png", "<svg/>"));
  await expect(row.getByRole("alert")).toContainText("PNG, JPEG or WebP");
  await upload("Avatar…", join(import.meta.dirname, "../public/icons/192.png"));
  await expect.poll(() => row.getByRole("img").evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await row.getByText("Reply to plan.md").click();
  await expect(row.locator("pre")).toHaveText("<img src=x> Wait for **Monday**.");
  await button(row, "Reset avatar").click();
  await expect(row.getByRole("img")).toHaveCount(0);

  await page.request.get(`${url}/oauth/authorize?${query}`);
  await button(row, "Delete r2").click();
  await button(row, "Deny").click();
  await expect(row).toHaveCount(1);

  await button(row, "Revoke").click();
  await expect(page.getByRole("dialog")).toContainText("1 briefing and 0 replies");
  await button(page, "Revoke for good").click();
  await expect(row).toHaveCount(0);
  expect((await use("list_briefings", {})).error).toBe("invalid_token");
});
