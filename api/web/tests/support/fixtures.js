import { test as base, expect } from "@playwright/test";
import { Agent } from "./agent.js";
import { chromium, missing } from "./chromium.js";
import { Daemon } from "./daemon.js";

export { expect };

export const test = base.extend({
  browserFound: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      base.skip(!chromium, missing);
      await use();
    },
    { auto: true },
  ],

  // eslint-disable-next-line no-empty-pattern -- As above.
  daemon: async ({}, use) => {
    const daemon = new Daemon();
    try {
      await daemon.start();
      await use(daemon);
    } finally {
      await daemon.remove();
    }
  },

  /** Every test also fails on a script error, a breach of the page's policy or a request to another origin. */
  context: async ({ context, daemon }, use) => {
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("request", (request) => request.url().startsWith(daemon.url) || faults.push(request.url()));
    await context.exposeFunction("reportViolation", (directive) => faults.push(directive));
    await context.addInitScript(() =>
      addEventListener("securitypolicyviolation", (event) => window.reportViolation(event.violatedDirective)),
    );
    await use(context);
    expect(faults).toEqual([]);
  },

  signIn: ({ page, daemon }, use) =>
    use(async (scope = "act", tab = page) => {
      await tab.goto(await daemon.loginLink(scope));
      await expect(tab.getByRole("heading", { name: "Inbox" })).toBeVisible();
    }),

  /** Starts a session in the middle of a turn. */
  startAgent: ({ daemon }, use) =>
    use(async (title, project = "shop") => {
      const agent = new Agent(daemon, project);
      await agent.hook("SessionStart", { source: "startup", model: "claude-opus-5-6", session_title: title });
      await agent.prompt(`Work on: ${title}`);
      return agent;
    }),
});

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const card = (page, title) => page.getByRole("article", { name: title });
export const sessionCard = (page, title) =>
  page.getByRole("list", { name: "Live sessions" }).getByRole("link", { name: title });

/** Waits until a card takes answers. */
export const armed = (within) => expect(button(within, "Deny")).toBeEnabled();

/** Skips tests whose program is missing, except in CI, where they fail. */
export const needs = (found, what) => test.skip(!found && process.env.CI !== "true", `${what} is missing`);
