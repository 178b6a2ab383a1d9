import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { work } from "./support/episodes.js";
import { button, expect, test } from "./support/fixtures.js";
import { checkLooks } from "./support/looks.js";

const region = (page, name) => page.getByRole("region", { name, exact: true });

/** Stands in for Claude Code, as a judge that answers yes to every check. */
const agreeable = String.raw`#!${process.execPath}
const prompt = require("node:fs").readFileSync(0, "utf8");
const [, key, rest] = /The key for your reply is (\w+)\.(.*)/s.exec(prompt);
const checks = [...rest.matchAll(/^- (\w+): /gm)].map(([, id]) => ({ id, reason: "So.", turns: [1], answer: "yes" }));
console.log(JSON.stringify({ type: "result", result: JSON.stringify({ key, checks, summary: "It did <b>all</b> of it." }) }));
`;

test("agreement follows new verdicts and labels, and auto says whom it chose", async ({ page, daemon, signIn }) => {
  mkdirSync(join(daemon.home, "bin"));
  writeFileSync(join(daemon.home, "bin/claude"), agreeable, { mode: 0o700 });
  work(daemon, "Fix the total");
  work(daemon, "Fix the tax", { passes: false });
  await page.addInitScript(axe.source);
  await signIn();
  await page.evaluate(() => (location.hash = "#/eval/agreement"));
  await expect(page.getByText("No second opinion yet")).toBeVisible();

  const { items, sample } = await daemon.call("GET", "/v1/eval/reference?agent=claude&model=opus");
  for (const { episode, digest } of items) {
    await daemon.call("POST", `/v1/episodes/${episode}/reference`, { agent: "claude", model: "opus", sample, digest });
  }
  const reference = region(page, "Against opus@high");
  await expect(reference).toContainText("2 verdicts");
  await expect(reference.getByRole("row", { name: /^fail/ }).getByRole("cell")).toHaveText(["1", "0", "0"]);
  await expect(reference.getByRole("row", { name: /Fix the tax/ })).toContainText("It did <b>all</b> of it.");
  for (const { episode } of items) await daemon.call("PUT", `/v1/episodes/${episode}/label`, { label: "down" });
  await expect(region(page, "Against your labels").getByText("0 of 2")).toBeVisible();
  await checkLooks(page, "agreement");
  await page.setViewportSize({ width: 360, height: 740 });
  await checkLooks(page, "agreement-phone");

  await page.evaluate(() => (location.hash = "#/tasks"));
  await button(page, "Add a task").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox", { name: "Title" }).fill("Fix the cart");
  await dialog.getByRole("combobox", { name: "Workspace" }).selectOption("scratch");
  await dialog.getByRole("combobox", { name: "Agent", exact: true }).selectOption("auto");
  await dialog.getByRole("textbox", { name: "Title" }).press("Enter");
  await expect(dialog).toContainText("Auto chose the default, claude. The data is too thin");
});
