import { expect } from "@playwright/test";
import { frames } from "./chat.js";

/** Checks that a view is accessible and fits the width. The page must have axe-core. */
export async function checkLooks(page, view, height) {
  const viewport = page.viewportSize();
  // Cards are laid out only near the screen, so the window grows to hold them all.
  await page.setViewportSize({
    ...viewport,
    height: height ?? (await page.evaluate(() => document.documentElement.scrollHeight)),
  });
  // Buttons dim for a moment after a move, and axe must not catch them changing.
  await frames(page);
  await expect(page.locator("[aria-disabled=true], .destructive:disabled")).toHaveCount(0);
  const violations = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ preload: false, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  });
  expect.soft(violations, view).toEqual([]);
  expect
    .soft(await page.evaluate(() => document.documentElement.scrollWidth), view)
    .toBeLessThanOrEqual(viewport.width);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${view}.png` });
  if (viewport.width === 360) {
    // On a slightly wider phone, a row may take one more field than it has room for.
    await page.setViewportSize({ ...viewport, width: 375 });
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), view).toBeLessThanOrEqual(375);
  }
  await page.setViewportSize(viewport);
}
