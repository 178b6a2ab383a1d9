import { useEffect } from "preact/hooks";
import type { Session } from "../api/schema.gen";
import { type Command, useCommand } from "../api/useCommand";
import { warn } from "../state/messages";
import { sentence } from "../text/format";
import { Words } from "../text/Text";
import { awaitingExit, resumable, resumeAndOpen, stopAwaiting, takeOver } from "./resumption";

export function useWarningCommand(): Command {
  const command = useCommand();
  useEffect(() => (command.failure ? warn(command.failure) : undefined), [command.failure]);
  return command;
}

/** Goes on with a conversation that has ended, in one of deckd's terminals. */
export function Resume({ of }: { of: { id: string; agent: string } }) {
  const { running, run } = useWarningCommand();
  if (!resumable(of)) return null;
  return (
    <button
      type="button"
      class="primary"
      aria-disabled={running}
      onClick={() => run((key) => resumeAndOpen(of.id, key))}
    >
      {running ? "Resuming…" : "Resume"}
    </button>
  );
}

/** Says that a message will not count as the person's own prompt, and offers the way to one that does. */
export function Caveat({ session, text }: { session: Session; text: string }) {
  const { running, run } = useWarningCommand();
  const { id } = session;
  const awaiting = awaitingExit.value.includes(id);
  return (
    <p class="caution caveat">
      <span aria-live="polite">
        {awaiting ? (
          "Now exit it in its own terminal. Once it has ended, this tab resumes it under deckd."
        ) : (
          <Words text={sentence(text)} />
        )}
      </span>{" "}
      {session.origin === "observed" && resumable(session) && (
        <button
          type="button"
          class="link"
          aria-disabled={running}
          onClick={() => (awaiting ? stopAwaiting(id) : run((key) => takeOver(id, key)))}
        >
          {awaiting ? "Do not resume" : "Resume under deckd"}
        </button>
      )}
    </p>
  );
}
