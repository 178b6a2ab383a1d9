import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { composer, openChat } from "./support/chat.js";
import { button, expect, test } from "./support/fixtures.js";
import { daysAgo, Transcript } from "./support/transcripts.js";

const past = (daemon, title, cwd, days = 1) =>
  new Transcript(daemon, { title, cwd, at: daysAgo(days) }).prompt(`About ${title}.`).reply("Done.");

test("the sidebar lists, searches and tags, and another device follows", async ({ page, daemon, signIn, startAgent }) => {
  for (let i = 1; i <= 7; i++) past(daemon, `Shop ${i}`, "/src/store", i);
  const post = past(daemon, "Old post", "/src/blog", 30).prompt("Mention zebras.");
  await startAgent("Fix login");
  await signIn();
  await page.goto(`${daemon.url}/#/chat`);
  const sidebar = page.getByRole("complementary", { name: "Conversations" });
  const names = sidebar.locator(".name");
  await expect(sidebar.getByRole("heading")).toHaveText(["shop", "store", "blog"]);
  await expect(sidebar.getByRole("link", { name: "Fix login" })).toContainText("Thinking");
  await expect(names).toHaveCount(7);
  await button(sidebar, "Show 2 more").click();
  await expect(names).toHaveCount(9);
  await sidebar.getByRole("searchbox").fill("zebra");
  await expect(names).toHaveText(["Old post"]);
  await expect(sidebar.locator("mark")).toContainText("zebra");

  await button(sidebar, "Tags of Old post").click();
  const dialog = page.getByRole("dialog", { name: "Tags" });
  await dialog.getByLabel("New tag").fill("x".repeat(31));
  await button(dialog, "Add").click();
  await expect(dialog.getByRole("alert")).toHaveText("A tag has 1 to 30 characters.");
  await dialog.getByLabel("New tag").fill("<b>draft</b>");
  await button(dialog, "Add").click();
  await expect(button(dialog, "<b>draft</b>")).toHaveAttribute("aria-pressed", "true");
  await daemon.call("POST", `/v1/chats/${post.id}/tags`, { add: ["urgent"] });
  await expect(button(dialog, "urgent")).toHaveAttribute("aria-pressed", "true");
  await button(dialog, "<b>draft</b>").click();
  await expect(sidebar.locator(".tag")).toHaveText(["urgent"]);
  await button(dialog, "Done").click();
  await sidebar.getByRole("searchbox").fill("");
  await expect(names).toHaveCount(7);

  await page.setViewportSize({ width: 360, height: 700 });
  await button(page, "Conversations").click();
  const drawer = page.getByRole("dialog", { name: "Conversations" });
  await button(drawer, "urgent").click();
  await expect(drawer.locator(".name")).toHaveText(["Old post"]);
  await drawer.getByRole("link", { name: "Old post" }).click();
  await expect(drawer).toBeHidden();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Old post");
});

test("macros, the project bar and a restart that keeps the draft", async ({ page, daemon, signIn }) => {
  const project = join(daemon.home, "shop");
  mkdirSync(project);
  const chat = past(daemon, "Checkout", project);
  await daemon.call("GET", "/v1/index?wait=true");
  await signIn("admin");
  await page.goto(`${daemon.url}/#/system`);
  await button(page, "Add a macro").click();
  await page.getByLabel("Label").fill("Where");
  await page.getByLabel("Command, run in").fill(String.raw`printf '\033[31m<i>%s</i>\033[0m\n' "$PWD"; exit 2`);
  await button(page, "Save").click();
  await expect(button(page, "Edit Where")).toBeVisible();

  await openChat(page, daemon, chat);
  await button(page, "Where").click();
  const output = page.getByRole("region", { name: "Where" });
  await expect(output.getByRole("status")).toHaveText("Where Failed in shop, exit code 2");
  await expect(output.locator("pre")).toHaveText(`<i>${project}</i>`);
  const bar = page.getByRole("group", { name: "Dev server" });
  await expect(bar).toHaveCount(0);

  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  const { port } = server.address();
  await daemon.call("POST", "/v1/servers", { project, url: `localhost:${port}/app`, command: "echo reloaded" });
  await expect(bar.getByRole("img")).toHaveAccessibleName("Dev server is running");
  await expect(bar.getByRole("link", { name: "Open" })).toHaveAttribute("href", `http://127.0.0.1:${port}/app`);
  await button(bar, "Restart").click();
  await button(page.getByRole("dialog"), "Restart").click();
  await expect(page.getByRole("region", { name: "Dev server of shop" })).toContainText("reloaded");
  server.close();

  const config = join(daemon.env.DECKD_HOME, "config.toml");
  writeFileSync(config, "nonsense = 1");
  await button(page, "Restart deckd").click();
  await expect(page.getByRole("status", { name: "Messages" })).toContainText("would not start");
  writeFileSync(config, "");

  // It ends by itself with the test's home, should the test fail.
  await daemon.call("POST", "/v1/macros", { label: "Wait", emoji: "⏳", command: 'while [ -d "$HOME" ]; do sleep 0.2; done' });
  await button(page, "⏳ Wait").click();
  await expect(page.getByRole("region", { name: "Wait" })).toContainText("Running");
  await composer(page).fill("Half a thought");
  // Held back, so that the page stays on its banner for as long as the test looks.
  let release;
  const looked = new Promise((resolve) => (release = resolve));
  await page.route("**/v1/tickets", (route) => looked.then(() => route.continue()));
  await button(page, "Restart deckd").click();
  await expect(page.getByRole("dialog")).toContainText("A restart would end 1 running macro.");
  await button(page, "Restart anyway").click();
  await expect(page.getByText("Restarting…")).toBeVisible();
  release();
  await expect(page.locator(".offline")).toHaveCount(0, { timeout: 40_000 });
  await expect(page.getByRole("region", { name: "Wait" })).toContainText("Stopped");
  await expect(composer(page)).toHaveValue("Half a thought");
});
