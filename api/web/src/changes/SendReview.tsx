import { useState } from "preact/hooks";
import type { Session } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Caveat, Resume } from "../launch/Resume";
import { takesMessages } from "../send/Composer";
import { mishapOf, progressOf, statuses } from "../send/describe";
import { Modal } from "../shell/Modal";
import { say } from "../state/messages";
import { plural } from "../text/format";
import { CommentField } from "./CommentField";
import type { DraftReview } from "./review";

interface Props {
  session: Session;
  caveat?: string;
  review: DraftReview;
}

/** Counts the comments, and sends them together as the session's next prompt. */
export function SendReview(props: Props) {
  const [open, setOpen] = useState(false);
  const count = props.review.written.length;
  return (
    <div class="card review-bar">
      <p>{count ? plural(count, "comment") : <span class="quiet">Press a line's number to comment on it.</span>}</p>
      <button
        type="button"
        class="primary"
        disabled={!count}
        aria-keyshortcuts="c"
        data-global
        onClick={() => setOpen(true)}
      >
        Review and send
      </button>
      {open && <ReviewDialog {...props} onClose={() => setOpen(false)} />}
    </div>
  );
}

function ReviewDialog({ session, caveat, review, onClose }: Props & { onClose: () => void }) {
  const command = useCommand();
  const [mishap, setMishap] = useState("");
  // A comment that is being rewritten must not leave at its last letter.
  const [listed] = useState(review.written);
  const reachable = takesMessages(session);
  const onSubmit = () =>
    command.run(async () => {
      const message = await review.send(session.id);
      setMishap(mishapOf(message));
      if (mishapOf(message)) return;
      say([statuses[message.status], progressOf(message)].filter(Boolean).join(" · "));
      onClose();
    });
  return (
    <Modal
      title="Send as its next prompt"
      onClose={onClose}
      command={{ ...command, failure: command.failure || mishap }}
      submit={{ label: "Send", onSubmit, disabled: !reachable || review.written.length === 0 }}
    >
      {review.comments.value.map(
        (comment) =>
          listed.includes(comment) && <CommentField comment={comment} quoted onDelete={() => review.remove(comment)} />,
      )}
      <label class="field">
        <span>Note (optional)</span>
        <textarea
          rows={2}
          value={review.note.value}
          onInput={(event) => (review.note.value = event.currentTarget.value)}
        />
      </label>
      {reachable && caveat && <Caveat session={session} text={caveat} />}
      {!reachable && (
        <div class="actions">
          <p class="grow">It takes no messages now. Your comments stay here.</p>
          {session.state === "ended" && <Resume of={session} />}
        </div>
      )}
    </Modal>
  );
}
