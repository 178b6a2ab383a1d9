import { useState } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import type { Cancellation, Task } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Toggle } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { say } from "../state/messages";
import { taskLink } from "../state/route";
import { sentence } from "../text/format";
import { Exact, Words } from "../text/Text";
import { finished, isParent } from "./describe";
import { closeDialog, openDialog } from "./dialog";

const cancel = ({ id }: Task, rm_worktree: boolean, discard_unpublished = false) =>
  call("cancelTask", { params: { id }, body: { rm_worktree, discard_unpublished }, signal: noDeadline });

function report(outcome: Cancellation, briefly: string) {
  if (outcome.kept || outcome.leftovers || outcome.left_waiting.length > 0 || (outcome.removed && outcome.branch)) {
    openDialog(<Outcome outcome={outcome} />);
  } else {
    closeDialog();
    say(briefly);
  }
}

/** Cancels a task, or cleans up after a finished one. */
export function CancelDialog({ task }: { task: Task }) {
  const over = finished(task);
  const [remove, setRemove] = useState(over);
  const command = useCommand();
  const onSubmit = () => command.run(async () => report(await cancel(task, remove), over ? "Removed." : "Cancelled."));
  const folder = isParent(task) ? "the worktrees of its tasks" : "its worktree";
  return (
    <Modal
      title={`${over ? "Clean up after" : "Cancel"} #${task.id}?`}
      onClose={closeDialog}
      dismiss="Back"
      command={command}
      submit={{ label: over ? "Remove" : "Cancel the task", onSubmit, destructive: true }}
    >
      <p>
        {over ? `This removes ${folder}.` : `This ends its sessions${isParent(task) ? " and its tasks" : ""}.`} Work
        that exists nowhere else is kept.
      </p>
      {!over && (task.worktree || isParent(task)) && (
        <Toggle label={`Remove ${folder} too`} on={remove} onChange={setRemove} />
      )}
    </Modal>
  );
}

function Outcome({ outcome }: { outcome: Cancellation }) {
  const { id, status, kept, removed, branch, leftovers, left_waiting } = outcome;
  const command = useCommand();
  return (
    <Modal title={`#${id} is ${status}`} onClose={closeDialog} dismiss="Done" command={command}>
      {kept && (
        <div class="caution lines">
          <strong>A worktree was kept.</strong> <Words text={sentence(kept)} />
        </div>
      )}
      {removed && branch && (
        <p>
          Its worktree is gone. The branch <Exact text={branch} /> stays, since its commits exist nowhere else.
        </p>
      )}
      {leftovers?.map((folder) => (
        <p key={folder}>
          Files that appeared while its setup or verify command ran are now in <Exact text={folder} />.
        </p>
      ))}
      {left_waiting.length > 0 && (
        <>
          <p>These will not start until their blockers change:</p>
          <ul class="rows" aria-label="Left waiting">
            {left_waiting.map((task) => (
              <li key={task.id}>
                <a href={taskLink(task.id)}>
                  #{task.id} <Words text={task.title} />
                </a>
              </li>
            ))}
          </ul>
        </>
      )}
      {(kept || (removed && branch)) && (
        <div class="actions">
          <button type="button" aria-haspopup="dialog" onClick={() => openDialog(<DiscardDialog task={outcome} />)}>
            Discard the unpublished work…
          </button>
        </div>
      )}
    </Modal>
  );
}

function DiscardDialog({ task }: { task: Task }) {
  const [sure, setSure] = useState(false);
  const command = useCommand();
  const onSubmit = () =>
    // The step before has shown who is left waiting.
    command.run(async () => report({ ...(await cancel(task, true, true)), left_waiting: [] }, "Discarded."));
  return (
    <Modal
      title={`Discard the work of #${task.id}?`}
      onClose={closeDialog}
      dismiss="Keep it"
      command={command}
      submit={{ label: "Discard", onSubmit, destructive: true, disabled: !sure }}
    >
      <p class="failure">
        This deletes{" "}
        {isParent(task) ? "the worktrees and branches of all its tasks" : <Exact text={task.branch || task.worktree} />}
        , with every uncommitted change and every commit that was not pushed. It cannot be undone.
      </p>
      <Toggle label="I no longer need this work" on={sure} onChange={setSure} />
    </Modal>
  );
}
