import { useRef, useState } from "preact/hooks";
import { call, newKey } from "../api/client";
import type { Message, Session } from "../api/schema.gen";
import { may } from "../state/access";
import { attempt } from "../state/messages";
import { Clamp } from "../text/Clamp";
import { plural } from "../text/format";
import { Words } from "../text/Text";
import { Composer, takesMessages } from "./Composer";
import { pending, progressOf, statuses } from "./describe";
import { draftFor } from "./drafts";

const settledShown = 2;

interface Props {
  session: Session;
  caveat?: string;
  messages: Message[];
  onChange: () => void;
}

/** A session's composer, above its queue and what became of the last messages. */
export function Outbox({ session, caveat, messages, onChange }: Props) {
  const [all, setAll] = useState(false);
  // A field that vanished while someone types would turn the next letters into shortcuts.
  const offered = useRef(draftFor(session.id).text.peek() !== "");
  const writable = (offered.current ||= takesMessages(session));
  if (!writable && messages.length === 0) return null;
  const settled = messages.filter((message) => !pending(message)).reverse();
  const shown = [...messages.filter(pending), ...(all ? settled : settled.slice(0, settledShown))];
  const cancel = ({ id }: Message) =>
    attempt(call("cancelMessage", { params: { id: session.id, message: id }, key: newKey() }).finally(onChange));
  return (
    <section class="card" aria-labelledby="outbox-title">
      <h2 id="outbox-title">Messages {session.queued ? <span class="quiet">{session.queued} queued</span> : null}</h2>
      {writable && <Composer session={session} caveat={caveat} onSent={onChange} />}
      {shown.length > 0 && (
        <ol class="outbox">
          {shown.map((message) => (
            <Row key={message.id} message={message} onCancel={() => cancel(message)} />
          ))}
        </ol>
      )}
      {shown.length < messages.length && (
        <button type="button" class="more" onClick={() => setAll(true)}>
          {plural(messages.length - shown.length, "earlier message")}
        </button>
      )}
    </section>
  );
}

function Row({ message, onCancel }: { message: Message; onCancel: () => void }) {
  return (
    <li data-status={message.status}>
      <span class="state">{statuses[message.status]}</span>
      <div class="detail">
        <Clamp whole="all">
          <Words text={message.text ?? ""} />
        </Clamp>
        <p class="quiet">
          <Words text={[message.steer && "steers the turn", progressOf(message)].filter(Boolean).join(" · ")} />
        </p>
      </div>
      {message.status === "queued" && may("cancelMessage") && (
        <button type="button" class="plain" onClick={onCancel}>
          Cancel
        </button>
      )}
    </li>
  );
}
