import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

const art = JSON.parse(readFileSync(new URL("../../../actors/critter/critters.json", import.meta.url), "utf8"));

test("every layer of every pose exists, has known colours and fits the frame", () => {
  const letters = [".", ...Object.keys(art.palette), ...Object.keys(art.coats[0])];
  for (const coat of art.coats) expect(Object.keys(coat)).toEqual(Object.keys(art.coats[0]));
  for (const { part, x, y } of Object.values(art.poses).flat(2)) {
    for (const rows of part === "hat" ? art.hats.map((hat) => hat.rows) : [art.parts[part]]) {
      expect(letters, part).toEqual(expect.arrayContaining([...new Set(rows.join(""))]));
      expect(Math.max(y + rows.length, ...rows.map((row) => x + row.length)), part).toBeLessThanOrEqual(art.size);
    }
  }
});
