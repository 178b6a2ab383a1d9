import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

function events(model, block) {
  const calls = typeof block !== "string";
  const usage = { input_tokens: 20_000, output_tokens: 1000 };
  const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model, content: [], usage };
  const start = calls
    ? { type: "tool_use", id: `toolu_${randomUUID()}`, name: block.name, input: {} }
    : { type: "text", text: "" };
  const delta = calls
    ? { type: "input_json_delta", partial_json: JSON.stringify(block.input) }
    : { type: "text_delta", text: block };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: start },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: calls ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

/** Plays a model on a Unix socket, which reaches into an agent without a network. A step is a reply or a tool call. */
export async function serveModel(socket, steps) {
  const server = createServer(async (request, response) => {
    const asked = /^\/v1\/messages(\?|$)/.test(request.url) && (await json(request));
    if (!asked?.stream) return response.writeHead(404).end();
    // A call without tools is one of the agent's own chores.
    const step = (asked.tools?.length && steps.shift()) || "Finished.";
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (const event of events(asked.model, step))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(socket).unref(), "listening");
  return server;
}
