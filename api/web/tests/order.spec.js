import { button, expect, sessionCard, test } from "./support/fixtures.js";

const titles = (page) => page.getByRole("list", { name: "Live sessions" }).getByRole("heading");
const middle = async (locator) => {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
};

async function three({ signIn, startAgent }, scope) {
  const agents = [await startAgent("One"), await startAgent("Two"), await startAgent("Three", "site")];
  await signIn(scope);
  return agents;
}

test("cards move by mouse and keys, in the order that deckd lists, and a pin can be cleared", async ({
  page,
  daemon,
  signIn,
  startAgent,
}) => {
  await three({ signIn, startAgent });
  const ordered = async (...wanted) => {
    await expect(titles(page)).toHaveText(wanted);
    expect((await daemon.call("GET", "/v1/sessions")).map(({ title }) => title)).toEqual(wanted);
  };
  await button(page, "Move Three").dragTo(sessionCard(page, "One"));
  await ordered("Three", "One", "Two");
  await sessionCard(page, "Three").focus();
  await page.keyboard.press("Shift+J");
  await ordered("One", "Three", "Two");
  await expect(sessionCard(page, "Three")).toBeFocused();
  await button(page, "Move One").press("ArrowDown");
  await ordered("Three", "One", "Two");
  await expect(button(page, "Move One")).toBeFocused();

  for (const { id, title } of await daemon.call("GET", "/v1/sessions"))
    await daemon.call("POST", `/v1/sessions/${id}/pin`, { weight: title === "Two" ? -7 : 0 });
  await ordered("Two", "One", "Three");
  await expect(sessionCard(page, "Two")).toContainText("pin -7");
  await sessionCard(page, "Two").click();
  await button(page, "Clear pin").click();
  await page.getByRole("link", { name: "← Board" }).click();
  await ordered("One", "Two", "Three");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 800 }, hasTouch: true, isMobile: true });

  test("a finger moves a card, and a tap on a critter dresses its project", async ({
    page,
    context,
    signIn,
    startAgent,
  }) => {
    await three({ signIn, startAgent });
    const browser = await context.newCDPSession(page);
    // The stamps make it a flick, however slowly the test runs.
    let timestamp = Date.now() / 1000;
    const touch = (type, ...touchPoints) =>
      browser.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: (timestamp += 0.01) });
    await touch("touchStart", await middle(button(page, "Move One")));
    await touch("touchMove", await middle(sessionCard(page, "Three")));
    await expect(page.locator("[data-target]")).toContainText("Three");
    await touch("touchEnd");
    await expect(titles(page)).toHaveText(["Two", "Three", "One"]);

    const critter = (title) => sessionCard(page, title).locator("img");
    const [one, other] = [await critter("One").getAttribute("src"), await critter("Three").getAttribute("src")];
    const { x, y } = await middle(critter("Two"));
    await page.touchscreen.tap(x, y);
    const dialog = page.getByRole("dialog", { name: "The hat of shop" });
    const usual = await button(dialog, "default").locator("img").getAttribute("src");
    await dialog.locator(`button:not(:has([src='${usual}'])).choice`).first().tap();
    await expect(critter("One")).not.toHaveAttribute("src", one);
    await expect(critter("Three")).toHaveAttribute("src", other);
  });
});

test("without act, nothing moves, dresses or starts", async ({ page, signIn, startAgent }) => {
  await three({ signIn, startAgent }, "answer");
  await expect(titles(page)).toHaveCount(3);
  await expect(page.getByRole("list", { name: "Live sessions" }).getByRole("button")).toHaveCount(0);
});
