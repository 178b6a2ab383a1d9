import { expect } from "@playwright/test";

export const thread = (page) => page.getByRole("log", { name: "Conversation" });
export const composer = (page) => page.getByRole("textbox", { name: "Message", exact: true });
export const queue = (page) => page.getByRole("region", { name: "Queue" });

export async function openChat(page, daemon, { id }) {
  await page.goto(`${daemon.url}/#/chat/${id}`);
  await expect(thread(page)).toBeVisible();
}

export async function say(page, text, patient = expect) {
  await composer(page).fill(text);
  await composer(page).press("Enter");
  await patient(composer(page)).toHaveValue("");
}

export const frames = (page) =>
  page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));

/** Lets a test add blocks and tokens to a real chat's stream, or cut it. It must precede the page's load. */
export async function tapStream(page) {
  const tap = {
    put: (block) => tap.send({ type: "block", block: { at: new Date().toISOString(), ...block } }),
    append: (id, text) => tap.send({ type: "text", id, text }),
  };
  await page.routeWebSocket(/\/v1\/chats\//, (socket) => {
    if (tap.refusing) return socket.close();
    const server = socket.connectToServer();
    // deckd would soon take back the blocks that it does not know.
    let threads = 0;
    server.onMessage((message) => (JSON.parse(message).type !== "thread" || ++threads === 1) && socket.send(message));
    tap.send = (update) => socket.send(JSON.stringify(update));
    tap.cut = () => socket.close();
  });
  return tap;
}

export const oneOfEachBlock = [
  { kind: "user", text: "The importer never gives up on a bad invoice.\nFind out why, and fix it." },
  { kind: "thinking", text: "The counter may be reset." },
  { kind: "notice", text: "The conversation was compacted." },
  { kind: "error", text: "The usage limit is reached. Wait until 17:00, or switch agent." },
  { kind: "tool", tool: { name: "Read", summary: "importer/retry.go", input: "{}", result: "succeeded" } },
  {
    kind: "tool",
    tool: {
      name: "Bash",
      summary: "go test ./importer",
      command: "go test ./importer",
      output: "FAIL TestGivesUp",
      result: "failed",
    },
  },
  {
    kind: "tool",
    tool: {
      name: "Edit",
      summary: "importer/retry.go",
      diff: "@@ -8,2 +8,2 @@\n+attempts := 0\n for {\n-\tattempts := 0\n",
      result: "succeeded",
    },
  },
  {
    kind: "reply",
    text: "Each **retry** reset `attempts`. It now waits as [the guide](https://guide.example/retry) says:\n\n```go\ntime.Sleep(time.Second << attempts)\n```\n\n- It stops after five attempts\n- A test covers that",
  },
].map((block, i) => ({ id: `sample-${i}`, ...block }));
