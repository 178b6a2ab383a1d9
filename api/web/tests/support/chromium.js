import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const folders = (process.env.PATH ?? "").split(delimiter);
const onMacOS = ["Chromium", "Google Chrome"].map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`);
const usual = [...names.flatMap((name) => folders.map((folder) => join(folder, name))), ...onMacOS];

/** The system's browser, if there is one. */
export const chromium = (process.env.CHROMIUM ? [process.env.CHROMIUM] : usual).find(existsSync);

const shells = process.env.CHROMIUM ? [] : folders.map((folder) => join(folder, "chromium-headless-shell"));

/** The same engine without a browser's windows, which are half of a test's work. Failing that, the browser. */
export const headlessShell = shells.find(existsSync) ?? chromium;

export const missing = "Chromium is missing: install it, or set CHROMIUM to its path";
