import { once } from "node:events";
import { createServer } from "node:http";
import { button, expect, test } from "./support/fixtures.js";

test("an admin sets the weather's place, gets its forecast and clears it", async ({ page, daemon, signIn }) => {
  const asked = [];
  const data = {
    instant: { details: { air_temperature: 10 } },
    next_1_hours: { summary: { symbol_code: "lightrain" } },
  };
  const service = createServer((request, response) => {
    asked.push(request.url);
    response.end(JSON.stringify({ properties: { timeseries: [{ time: "2026-06-01T12:00:00Z", data }] } }));
  });
  await once(service.listen(0, "127.0.0.1").unref(), "listening");
  await daemon.kill();
  daemon.env.DECKD_WEATHER_URL = `http://127.0.0.1:${service.address().port}/`;
  await daemon.start();
  await signIn("admin");
  await page.getByRole("link", { name: "System" }).click();
  const weather = page.getByRole("region", { name: "Weather on e-ink readers" });
  await button(weather, "Set a place…").click();
  await page.getByLabel("Latitude").fill("59.91273");
  await page.getByLabel("Longitude").fill("-10.74609");
  await page.getByLabel("Your email address").fill("nobody");
  await page.getByLabel("Scale").selectOption("F");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("Contact must be");
  await page.getByLabel("Your email address").fill("desk@example.org");
  await button(page, "Save").click();
  await expect(weather).toContainText("59.91, -10.75");
  expect(asked).toEqual([]);

  await button(weather, "Get the forecast").click();
  await expect(weather).toContainText("50 to 50 °F light rain");
  await expect(weather.getByRole("link")).toContainText("MET Norway");
  expect(asked).toEqual(["/?lat=59.91&lon=-10.75"]);
  await button(weather, "Clear the place").click();
  await expect(weather).toContainText("No place is set");
  service.close();
});
