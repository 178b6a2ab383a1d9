import { button, expect, test } from "./support/fixtures.js";

const region = (page, name) => page.getByRole("region", { name, exact: true });

async function openRules(page) {
  await page.getByRole("link", { name: "System" }).click();
  await page.getByRole("link", { name: "Allow or deny tool calls" }).click();
}

async function approveThrice(agent, daemon) {
  for (const name of ["a", "b", "c"]) {
    const { decision } = await agent.run(`go test ./${name}`);
    await daemon.answer(agent, { decision: "allow" });
    await decision;
  }
}

test("rules are added, tested, suggested and removed", async ({ page, daemon, signIn, startAgent }) => {
  const agent = await startAgent("Ship it");
  await approveThrice(agent, daemon);
  await signIn("admin");
  await openRules(page);
  const [inForce, adding, trial] = ["In force", "Add a rule", "Test a call"].map((name) => region(page, name));

  await adding.getByLabel("Pattern").fill("sudo **");
  await button(adding, "Add").click();
  await expect(adding.getByRole("alert")).toContainText("always goes to you");
  await adding.getByLabel("Pattern").fill("git push '<b>'");
  await adding.getByLabel("Effect").selectOption("deny");
  await button(adding, "Add").click();
  await expect(inForce).toContainText("Deny git push '<b>'Everywhere");

  await trial.getByLabel("Call").fill("go test ./...");
  await button(trial, "Test").click();
  await expect(trial).toContainText("because no rule allows go test ./...");
  await expect(trial).toContainText("claude: deckd's hooks are not installed");
  await expect(region(page, "Suggestions")).toContainText(/Allow go test \*.*shop · approved 3 times/);
  await button(page, "Add this rule").click();
  await expect(trial).toContainText("Allowed.");
  await expect(region(page, "Suggestions")).toContainText("None.");

  await agent.startTool("Bash", { command: "git push '<b>' main" });
  await button(inForce, "Remove").first().click();
  await button(inForce, "Remove the rule").click();
  await expect(inForce.getByRole("listitem")).toHaveText([/Allow go test/]);
  await page.evaluate((id) => (location.hash = `#/session/${id}`), agent.id);
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText(/Refused.*git push '<b>' main.*by rule/);
});

test("without the admin scope, rules are only shown", async ({ page, daemon, signIn, startAgent }) => {
  await approveThrice(await startAgent("Ship it"), daemon);
  await daemon.call("POST", "/v1/rules", { effect: "deny", pattern: "git push", everywhere: true });
  await signIn("act");
  await openRules(page);
  await expect(region(page, "In force")).toContainText("Deny git push");
  await expect(region(page, "Suggestions")).toContainText("deckctl rules add allow 'go test *' --project /");
  await expect(page.getByRole("main").getByRole("button")).toHaveText(["Test"]);
});
