import { button, card, expect, sessionCard, test } from "./support/fixtures.js";
import { changedRepository } from "./support/repository.js";

async function openChanges({ page, signIn, startAgent }, scope) {
  const agent = await startAgent("Totals");
  await signIn(scope);
  await sessionCard(page, "Totals").click();
  await page.getByRole("link", { name: "Changes" }).click();
  return agent;
}

test("comments on lines outlast a reload and a change of their line, and go as one prompt", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  const { write } = changedRepository(daemon, "shop");
  const agent = await openChanges({ page, signIn, startAgent });
  await expect(card(page, "notes.md")).toContainText("+<b>Totals</b> are U+202Ewrong");
  await expect(card(page, "old.txt")).toContainText("deleted");
  const comment = async (label, text) => {
    await page.keyboard.press("Enter");
    await expect(page.getByLabel(label, { exact: true })).toBeFocused();
    await page.keyboard.type(text);
  };
  await button(card(page, "cart.go"), "Comment on line 2").focus();
  await page.keyboard.press("ArrowDown");
  await comment("Comment on cart.go:3 (removed)", "Three was right.");
  await button(card(page, "cart.go"), "Comment on line 3").focus();
  await comment("Comment on cart.go:3", "Why five?");
  await button(card(page, "notes.md"), "Comment on the file").focus();
  await comment("Comment on notes.md", "Drop this.");

  write("cart.go", "package cart\n\nconst limit = 6\n");
  await page.reload();
  await expect(card(page, "cart.go").locator(".row.removed").getByRole("textbox")).toHaveValue("Three was right.");
  await expect(card(page, "cart.go").locator(".row.added").getByRole("textbox")).toHaveCount(0);
  await expect(page.getByLabel("Comment on cart.go:3", { exact: true })).toHaveValue("Why five?");

  await button(page, "Review and send").click();
  await page.getByLabel("Note (optional)").fill("Then run the tests.");
  await button(page, "Send").click();
  await expect(button(page, "Review and send")).toBeDisabled();
  const { messages } = await daemon.call("GET", `/v1/sessions/${agent.id}`);
  expect(messages.map(({ text }) => text.split("\n\n").slice(1))).toEqual([
    [
      "cart.go:3 (a removed line)\n> const limit = 3\nThree was right.",
      "cart.go:3\n> const limit = 5\nWhy five?",
      "notes.md\nDrop this.",
      "Then run the tests.",
    ],
  ]);
});

test("a large diff is drawn in parts, and a viewer cannot comment", async ({ page, daemon, signIn, startAgent }) => {
  const { write } = changedRepository(daemon, "shop");
  const lines = (count) => Array.from({ length: count }, (_, i) => `line ${i + 1}\n`).join("");
  write("big.txt", lines(20_000));
  for (let i = 0; i < 300; i++) write(`part-${i}.txt`, lines(100));
  await openChanges({ page, signIn, startAgent }, "view");
  await expect(page.getByText("304 files")).toBeVisible();
  expect(await page.locator(".row").count()).toBeLessThanOrEqual(1500);
  await button(card(page, "big.txt"), "19,501 more lines").click();
  await expect(card(page, "big.txt").getByText("+line 1499", { exact: true })).toBeVisible();
  await page.getByLabel("Filter files").fill("part-299");
  await expect(card(page, "part-299")).toContainText("+line 100");
  await expect(page.getByRole("button", { name: "Comment on" })).toHaveCount(0);
});

test("a folder that is no repository says so", async ({ page, signIn, startAgent }) => {
  await openChanges({ page, signIn, startAgent });
  await expect(page.getByRole("main").getByRole("alert")).toContainText("repository");
});
