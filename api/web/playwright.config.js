import { defineConfig } from "@playwright/test";
import { chromium } from "./tests/support/chromium.js";

export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/support/require-chromium.js",
  fullyParallel: true,
  workers: 3,
  forbidOnly: process.env.CI === "true",
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 10_000 },
  use: {
    viewport: { width: 1280, height: 900 },
    // Requests that pass through a worker escape page.route. The tests of the worker allow it.
    serviceWorkers: "block",
    launchOptions: {
      executablePath: chromium,
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    },
  },
});
