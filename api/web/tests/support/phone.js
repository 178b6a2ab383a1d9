import { expect } from "@playwright/test";
import axe from "axe-core";

export const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** Checks that the view is accessible and fits a phone. With SCREENSHOTS it also keeps pictures. */
export async function look(page, name) {
  await page.evaluate(axe.source);
  // Buttons dim for a moment after a move, and axe must not catch them changing.
  await expect
    .poll(() =>
      page.evaluate(async () => {
        const { violations } = await window.axe.run({ preload: false, resultTypes: ["violations"] });
        return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
      }),
    )
    .toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(phone.viewport.width);
  if (!process.env.SCREENSHOTS) return;
  for (const [colorScheme, viewport] of [
    ["dark", { width: 1280, height: 740 }],
    ["dark", phone.viewport],
    ["light", phone.viewport],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${viewport.width}-${colorScheme}.png` });
  }
}
