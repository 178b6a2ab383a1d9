import { chromium, missing } from "./chromium.js";

export default function requireChromium() {
  if (chromium) return;
  if (process.env.CI === "true") throw new Error(missing);
  console.warn(`Skipping the page's tests. ${missing}.`);
}
