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
