import axe from "axe-core";
import { oneOfEachBlock, openChat, tapStream } from "./support/chat.js";
import { tmuxFolder } from "./support/daemon.js";
import { armed, button, card, expect, sessionCard, test } from "./support/fixtures.js";
import { fillBoard } from "./support/fleet.js";
import { checkLooks } from "./support/looks.js";
import { changedRepository } from "./support/repository.js";
import { fillHistory, priced, Transcript, unpriced, usePlan } from "./support/transcripts.js";

const screens = { desktop: { width: 1280, height: 900 }, phone: { width: 360, height: 740 } };

for (const [screen, viewport] of Object.entries(screens)) {
  for (const colorScheme of ["light", "dark"]) {
    test.describe(`${screen}, ${colorScheme}`, () => {
      test.use({ viewport, colorScheme, hasTouch: screen === "phone", isMobile: screen === "phone" });

      test("every view is accessible and fits the width", async ({ page, daemon, signIn, startAgent }) => {
        test.slow();
        const check = (view, height) => checkLooks(page, `${view}-${screen}-${colorScheme}`, height);

        const checkDialog = async (opener, view) => {
          await button(page, opener).click();
          await expect(page.getByRole("dialog")).toBeVisible();
          await check(view, viewport.height);
          await page.keyboard.press("Escape");
        };

        changedRepository(daemon, "shop");
        const stream = await tapStream(page);
        await page.goto(daemon.url);
        await page.evaluate(axe.source);
        await expect(page.getByText("You are signed out")).toBeVisible();
        await check("signed-out");
        await signIn("admin");
        await check("empty");

        const { id } = await fillBoard(startAgent);
        const send = (text, steer) => daemon.call("POST", `/v1/sessions/${id}/messages`, { text, steer });
        await daemon.call("DELETE", `/v1/sessions/${id}/messages/${(await send("Skip the test instead.")).id}`);
        await send("Then look at the cart tests:\n- cleanup\n- totals");
        await send("Use -count=20, not 50.", true);
        fillHistory(daemon);
        usePlan(daemon);
        const spender = await startAgent("Rewrite the invoice importer", "billing");
        new Transcript(daemon, spender)
          .reply("a", unpriced, 10)
          .reply("b", priced, 150_000, { output_tokens: 800_000 });
        await spender.startTool("Bash", { command: "go test ./importer" });
        await expect(sessionCard(page, "Rewrite the invoice")).toContainText("$12.45");
        await daemon.call("POST", "/v1/budgets", { kind: "session", target: spender.id, cap_usd: 15 });
        await daemon.call("POST", "/v1/budgets", { kind: "day", cap_usd: 50 });
        await expect(sessionCard(page, "Rewrite the invoice")).toContainText("Near its budget");
        await page.getByLabel("Show ended").check();
        await button(card(page, "Write the release"), "Reply").click();
        await button(card(page, "Retry failed"), "Give a reason").click();
        await button(card(page, "Free some disk"), "Allow").click();
        await armed(card(page, "Move to the new router"));
        await check("board");

        await sessionCard(page, "Fix the flaky").click();
        // The timeline shows that the board, with its many Deny buttons, has gone.
        await expect(page.getByRole("region", { name: "Timeline" }).getByText("Yes, go on.")).toBeVisible();
        await armed(page);
        await page.getByLabel("Message", { exact: true }).fill("And update the changelog.");
        await check("session");

        await page.getByRole("link", { name: "Changes" }).click();
        await button(card(page, "cart.go"), "Comment on line 3").click();
        await page.getByLabel("Comment on cart.go:3").fill("Why five? The tests assume three.");
        await check("changes");
        await checkDialog("Review and send", "review");
        if (tmuxFolder) {
          const shell = await daemon.shell("Try the importer");
          daemon.tmux("send-keys", "-t", shell.pane.id, "clear; ls -l shop", "Enter");
          await page.goto(`${daemon.url}/#/session/${shell.id}`);
          await button(page, "Type").click();
          await expect(page.getByText("Typing.")).toBeVisible();
          await expect(page.locator(".xterm-rows")).toContainText("cart.go");
          await check("terminal");
          await checkDialog(/^Choose the hat/, "hats");
          daemon.crashTmux();
          await page.getByRole("link", { name: "← Board" }).click();
          await expect(button(page, "Restore")).toBeVisible();
          await page.getByLabel("Filter sessions").fill("shop");
          await checkDialog("Start an agent", "start");
        }

        await openChat(page, daemon, { id });
        await armed(page);
        for (const block of oneOfEachBlock) stream.put(block);
        await page.getByRole("button", { name: /^Bash go test/ }).click();
        await check("chat", viewport.height);

        await page.getByRole("link", { name: "Usage" }).click();
        await button(page, "Add a budget").click();
        await expect(page.locator("canvas")).toBeVisible();
        await check("usage");
        await page.getByRole("link", { name: "History" }).click();
        await page.getByLabel("Search conversations").fill("retry counter");
        await expect(page.getByText("1 conversation", { exact: true })).toBeVisible();
        await check("history");
        await page.getByRole("link", { name: "Why does the importer" }).click();
        await page.getByLabel("Show subagents").check();
        await check("conversation");

        await page.getByRole("link", { name: "System" }).click();
        await button(page, "Show prices").click();
        await page.getByLabel("Filter models").fill("opus-4-6");
        await page.keyboard.press("Tab");
        await expect(page.getByText("createLogin")).toBeVisible();
        await check("system");
        await page.keyboard.press("?");
        await expect(page.getByRole("dialog")).toBeVisible();
        await check("help");
        await page.keyboard.press("Escape");
        await daemon.kill();
        await expect(page.getByText("Offline.")).toBeVisible();
        await check("offline");
      });
    });
  }
}

test("the theme follows the system until it is switched, and is remembered", async ({ page, daemon }) => {
  const scheme = (value) => expect(page.locator("html")).toHaveCSS("color-scheme", value);
  await page.goto(daemon.url);
  await page.emulateMedia({ colorScheme: "dark" });
  await scheme("dark");
  await button(page, "Switch to the light theme").click();
  await page.reload();
  await scheme("light");
});
