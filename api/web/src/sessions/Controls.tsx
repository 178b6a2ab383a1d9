import { useState } from "preact/hooks";
import { call, newKey } from "../api/client";
import type { Session } from "../api/schema.gen";
import { Resume } from "../launch/Resume";
import { may } from "../state/access";
import { workerOf } from "../state/machines";
import { attempt, say } from "../state/messages";
import { changesLink, chatLink } from "../state/route";
import { sentence } from "../text/format";
import { hasConversation } from "./describe";
import { KillDialog, ModeDialog, RemoveDialog, RenameDialog } from "./dialogs";

const dialogs = { Mode: ModeDialog, Rename: RenameDialog, Kill: KillDialog, Remove: RemoveDialog };

export async function focus(id: string) {
  const { note, opened } = await call("focusSession", { params: { id }, key: newKey() });
  say(note ? sentence(note) : opened ? "Opened a terminal for it." : "Its terminal is in front.");
}

/** What the session's abilities and this browser's scope allow. */
export function Controls({ session, onChange }: { session: Session; onChange: () => void }) {
  const { id, can, pin } = session;
  // A dialog is about the session that it was opened for, even if the view moves on.
  const [open, setOpen] = useState<{ name: keyof typeof dialogs; id: string }>();
  const Dialog = open?.id === id && dialogs[open.name];
  const opener = (name: keyof typeof dialogs) => (
    <button type="button" aria-haspopup="dialog" onClick={() => setOpen({ name, id })}>
      {name}
    </button>
  );
  const onClose = () => {
    setOpen(undefined);
    onChange();
  };
  const unpin = () =>
    attempt(call("pinSession", { params: { id }, body: { weight: 0 }, key: newKey() }).then(onChange));
  return (
    <div class="actions controls" role="group" aria-label="Session">
      {session.state === "ended" && <Resume of={session} />}
      {hasConversation(session) && !session.unreachable && (
        <a class="button" href={chatLink(id)}>
          Open as chat
        </a>
      )}
      {session.agent !== "sim" && !session.unreachable && (
        <a class="button" href={changesLink(id)} aria-keyshortcuts="v" data-global>
          Changes
        </a>
      )}
      {can.includes("focus") && may("focusSession") && (
        <button type="button" aria-keyshortcuts="f" data-global onClick={() => attempt(focus(id))}>
          Go to its terminal
        </button>
      )}
      {can.includes("mode") && may("setMode") && opener("Mode")}
      {may("renameSession", workerOf(session)) && opener("Rename")}
      {pin && !session.relayed && may("pinSession") ? (
        <button type="button" onClick={unpin}>
          Clear pin
        </button>
      ) : null}
      {can.includes("kill") && may("killSession") && opener("Kill")}
      {may("removeSession", workerOf(session)) && opener("Remove")}
      {Dialog && <Dialog session={session} onClose={onClose} />}
    </div>
  );
}
