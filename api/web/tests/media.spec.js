import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { composer, openChat, thread } from "./support/chat.js";
import { button, expect, test } from "./support/fixtures.js";
import { Transcript } from "./support/transcripts.js";

/** Draws a PNG in the browser. */
async function picture(page, width, height) {
  const url = await page.evaluate(
    ([width, height]) => {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "teal" });
      for (let i = 1; i < 6; i++) pen.fillRect(((i - 1) * width) / 5, height, width / 6, (-i * height) / 6);
      return canvas.toDataURL();
    },
    [width, height],
  );
  return Buffer.from(url.split(",")[1], "base64");
}

/** A second of silence. */
function sound() {
  const wave = Buffer.alloc(44 + 8000, 128);
  wave.write("RIFF....WAVEfmt ");
  wave.write("data", 36);
  const numbers = { 4: 8036, 16: 16, 20: 0x10001, 24: 8000, 28: 8000, 32: 0x80001, 40: 8000 };
  for (const [at, value] of Object.entries(numbers)) wave.writeUInt32LE(value, Number(at));
  return wave;
}

async function open(page, daemon, reply) {
  const transcript = new Transcript(daemon, { cwd: daemon.home }).prompt("Show me.").reply(reply);
  await expect.poll(() => daemon.call("GET", `/v1/chats/${transcript.id}`).catch(() => undefined)).toBeTruthy();
  await openChat(page, daemon, transcript);
}

test("what a reply names plays inline, and a drawing stays inert", async ({ page, daemon, signIn }) => {
  await signIn("view");
  writeFileSync(join(daemon.home, "chart.png"), await picture(page, 1600, 900));
  writeFileSync(join(daemon.home, "tone.wav"), sound());
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90"><script>localStorage.taken = 1</script><circle cx="45" cy="45" r="40"/></svg>`;
  writeFileSync(join(daemon.home, "logo.svg"), drawing);
  const reply = "![chart](chart.png), `logo.svg`, [a tone](tone.wav) and ![x](https://tracker.example/chart.png)";
  await open(page, daemon, reply);
  const [chart, logo] = ["chart.png", "logo.svg"].map((name) => thread(page).getByRole("img", { name }));
  await expect(chart).toHaveJSProperty("naturalWidth", 1600);
  await expect(logo).toHaveJSProperty("naturalWidth", 90);
  const audio = thread(page).locator("audio");
  await expect(audio).toHaveJSProperty("duration", 1);

  // As when its ticket has run out.
  const before = await audio.getAttribute("src");
  await audio.evaluate((player) => (player.src += "x"));
  await expect(audio).not.toHaveAttribute("src", new RegExp(new URL(before).searchParams.get("ticket")));
  await expect(audio).toHaveJSProperty("duration", 1);

  await button(page, "Enlarge chart.png").click();
  const enlarged = page.getByRole("dialog", { name: "chart.png" });
  await button(enlarged, "Actual size").click();
  await expect(enlarged.getByRole("img")).toHaveJSProperty("width", 1600);
  await page.keyboard.press("Escape");
  await expect(enlarged).toBeHidden();

  const saved = page.waitForEvent("download");
  await page.evaluate((url) => location.assign(url), await logo.evaluate((image) => image.src));
  expect((await saved).suggestedFilename()).toBe("drawing.svg");
  expect(await page.evaluate(() => localStorage.taken)).toBeUndefined();

  await page.getByRole("button", { name: /^More/ }).click();
  const exported = page.waitForEvent("download");
  await button(page, "Export Markdown").click();
  expect(readFileSync(await (await exported).path(), "utf8")).toContain(`\n${reply}\n`);

  rmSync(join(daemon.home, "chart.png"));
  await chart.evaluate((image) => (image.src += "x"));
  await expect(thread(page)).toContainText("The file is gone.");
});

test("files are picked, pasted and dropped", async ({ page, daemon, signIn }) => {
  await signIn();
  await open(page, daemon, "Send it.");
  const tray = page.getByRole("list", { name: "Attachments" });
  const pick = (files) => page.locator("input[type=file]").setInputFiles(files);
  const image = (name, buffer) => ({ name, buffer, mimeType: "image/png" });
  const give = (how, name, size) =>
    composer(page).evaluate(
      (field, [how, name, size]) => {
        const data = new DataTransfer();
        // One that is too large is refused unread, so it needs only a size.
        const file = new File(["a".repeat(Math.min(size, 2e6))], name);
        data.items.add(Object.defineProperty(file, "size", { value: size }));
        const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
        field.dispatchEvent(how === "paste" ? new ClipboardEvent(how, options) : new DragEvent(how, options));
      },
      [how, name, size],
    );

  await give("paste", "../my notes.txt", 1_200_000);
  await expect(composer(page)).toHaveValue(/chat-uploads\/[^/]+\/\w{8}-my_notes\.txt $/);
  expect(readFileSync((await composer(page).inputValue()).trim(), "utf8")).toBe("a".repeat(1_200_000));
  await give("drop", "film.bin", 100 * 2 ** 20 + 1);
  await expect(tray.getByRole("alert")).toContainText("film.bin: The file is over the limit of 100 MiB");
  await button(tray, "Remove film.bin").click();

  await pick([image("wide.png", await picture(page, 9000, 90))]);
  await expect(tray.getByRole("img", { name: "wide.jpg" })).toHaveJSProperty("naturalWidth", 2048);
  const small = await picture(page, 60, 40);
  await pick(Array.from({ length: 10 }, (_, i) => image(`${i}.png`, small)));
  await expect(tray.getByRole("alert")).toHaveText("9.png: A message takes at most 10 images.");
  await button(tray, "Remove 3.png").click();
  await page.reload();
  await expect(tray.getByRole("img")).toHaveCount(9);
});
