import { call } from "../api/client";
import type { Message, Session } from "../api/schema.gen";
import { Caveat } from "../launch/Resume";
import { focusOnMount } from "../shell/shortcuts";
import { may } from "../state/access";
import { Words } from "../text/Text";
import { draftFor } from "./drafts";

export function takesMessages({ can, state }: Session): boolean {
  return may("sendMessage") && can.includes("send") && state !== "ended";
}

interface Props {
  session: Session;
  /** Why a message will not count as the person's own prompt. */
  caveat?: string;
  onSent: (message: Message) => void;
  /** Given for a composer that was opened on request, which takes the focus and can be closed. */
  onCancel?: () => void;
}

export function Composer({ session, caveat, onSent, onCancel }: Props) {
  const draft = draftFor(session.id);
  const text = draft.text.value;
  const reachable = takesMessages(session);
  const busy = session.state === "working" || session.state === "waiting";
  const blocked = !reachable || draft.sending.value || !text.trim();

  const send = async (steer: boolean) => {
    const post = (text: string, key: string) =>
      call("sendMessage", { params: { id: session.id }, body: { text, steer }, key });
    const message = blocked ? undefined : await draft.send(post);
    if (message) onSent(message);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (!event.repeat) void send(false);
  };

  return (
    <div class="composer">
      <textarea
        ref={onCancel && focusOnMount}
        aria-label="Message"
        aria-keyshortcuts="c"
        data-global={onCancel ? undefined : true}
        placeholder="Enter sends; Shift+Enter breaks the line"
        enterkeyhint="send"
        rows={Math.min(10, Math.max(2, text.split("\n").length))}
        value={text}
        onInput={(event) => (draft.text.value = event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {caveat && reachable && <Caveat session={session} text={caveat} />}
      <div class="actions">
        <button type="button" class="primary" disabled={blocked} onClick={() => void send(false)}>
          Send
        </button>
        {busy && session.can.includes("steer") && (
          <button type="button" disabled={blocked} onClick={() => void send(true)}>
            Steer this turn
          </button>
        )}
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Close
          </button>
        )}
        <p class="quiet">{reachable ? busy && "Send waits for the end of the turn." : "It takes no messages now."}</p>
      </div>
      {draft.failure.value && (
        <p class="failure" role="alert">
          <Words text={draft.failure.value} />
        </p>
      )}
    </div>
  );
}
