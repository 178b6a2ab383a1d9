import { call } from "../api/client";
import type { Chat, Message } from "../api/schema.gen";
import { useWarningCommand } from "../launch/Resume";
import { pending, progressOf } from "../send/describe";
import { draftFor } from "../send/drafts";
import { may } from "../state/access";
import { plural } from "../text/format";
import { Words } from "../text/Text";
import { inTurn, patience } from "./conversation";
import { cancel, edit } from "./sending";

/** The messages that wait for their turn, from any device. */
export function Queue({ chat }: { chat: Chat }) {
  const { sending, unsure } = draftFor(chat.id);
  // The composer shows its text until deckd has answered.
  const inComposer = ({ text = "" }: Message) => sending.value && text === unsure?.text;
  const waiting = chat.messages.filter((message) => pending(message) && !inComposer(message));
  if (!waiting[0]) return null;
  return (
    <section class="queue" aria-label="Queue">
      <p class="quiet">
        <Words text={[`${waiting.length} queued`, progressOf(waiting[0])].filter(Boolean).join(" · ")} />
      </p>
      <ol>
        {waiting.map((message) => (
          <Row key={message.id} chat={chat} message={message} />
        ))}
      </ol>
    </section>
  );
}

function Row({ chat, message }: { chat: Chat; message: Message }) {
  const { id } = chat;
  const { text = "", images = [], status } = message;
  const { running, run } = useWarningCommand();
  const action = (name: string, command: (key: string) => Promise<unknown>) => (
    <button type="button" class="plain" aria-disabled={running} onClick={() => run(command)}>
      {name}
    </button>
  );
  const sendNow = (key: string) => call("sendNow", { params: { id, message: message.id }, key, signal: patience() });
  const toComposer = async () => {
    await edit(id, message);
    document.querySelector<HTMLElement>(".chat-composer textarea")?.focus();
  };
  return (
    <li>
      <p>
        <Words text={[images.length > 0 && plural(images.length, "image"), text].filter(Boolean).join(" · ")} />
      </p>
      {status === "sending" && <span class="quiet">Sending…</span>}
      {status === "queued" && may("cancelMessage") && (
        <div>
          {(!inTurn(chat) || chat.can.includes("stop")) && action("Send now", sendNow)}
          {action("Edit", toComposer)}
          {action("Remove", () => cancel(id, message))}
        </div>
      )}
    </li>
  );
}
