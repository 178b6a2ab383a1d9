import { defineConfig } from "@playwright/test";
import { chromium, headlessShell } from "./tests/support/chromium.js";

// The headless shell neither installs apps nor shows notifications.
const needBrowser = ["app.spec.js", "notifications.spec.js"];

const args = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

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
  },
  projects: [
    { name: "browser", testMatch: needBrowser, use: { launchOptions: { executablePath: chromium, args } } },
    { name: "shell", testIgnore: needBrowser, use: { launchOptions: { executablePath: headlessShell, args } } },
  ],
});
