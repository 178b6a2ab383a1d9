import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { TaskDetail } from "../api/schema.gen";
import { workerOfTask } from "../api/taskIds";
import { useCommand } from "../api/useCommand";
import { MachinePicker } from "../machines/MachinePicker";
import { Modal } from "../shell/Modal";
import { focusOnMount } from "../shell/shortcuts";
import { may } from "../state/access";
import { chosen, taskLink } from "../state/route";
import { Words } from "../text/Text";
import { Command, Outlook } from "./Commands";
import { closeDialog, openDialog } from "./dialog";
import { formOf, newTaskOf, rememberChoices, type TaskForm } from "./form";
import { TurnOn } from "./Scheduler";
import { TaskFields } from "./TaskFields";
import { useDraft } from "./useDraft";
import { useTask } from "./useTask";

export function AddTask({ parent }: { parent?: string }) {
  if (!may("addTask")) return null;
  return (
    <button
      type="button"
      class="primary"
      aria-haspopup="dialog"
      aria-keyshortcuts="n"
      data-global
      onClick={() => openDialog(<AddDialog parent={parent} />)}
    >
      Add a task
    </button>
  );
}

function AddDialog({ parent = "" }: { parent?: string }) {
  const draft = useDraft(`add${parent}`, (): TaskForm => {
    const machine = parent ? workerOfTask(parent) : chosen("machine");
    return { ...formOf(), parent, machine, ...(machine && { repo: "" }) };
  });
  const command = useCommand();
  const [added, setAdded] = useState<TaskDetail>();
  if (added) return <Added added={added} onAnother={() => setAdded(undefined)} />;
  const onSubmit = () =>
    command.run(async () => {
      const task = await call("addTask", { body: newTaskOf(draft.value), key: draft.key, machine: draft.value.machine });
      rememberChoices(draft.value);
      draft.clear();
      setAdded(task);
    });
  const title = parent ? `Add a task to #${parent}` : "Add a task";
  return (
    <Modal title={title} onClose={closeDialog} dismiss="Close" command={command} submit={{ label: "Add", onSubmit }}>
      {!parent && (
        <MachinePicker
          any
          value={draft.value.machine ?? ""}
          onChange={(machine) => draft.set({ ...draft.value, machine, repo: "" })}
        />
      )}
      <TaskFields form={draft.value} onChange={draft.set} />
    </Modal>
  );
}

/** Says when it will start, so that nobody goes to bed on a queue that stands still. */
function Added({ added, onAnother }: { added: TaskDetail; onAnother: () => void }) {
  const task = useTask(added.id).data ?? added;
  const command = useCommand();
  return (
    <Modal title={`Added #${task.id}: ${task.title}`} onClose={closeDialog} dismiss="Done" command={command}>
      <div role="status">
        {task.choice && (
          <p>
            <Words text={task.choice} />
          </p>
        )}
        <Outlook task={task} />
      </div>
      <div class="actions">
        <button type="button" class="primary" ref={focusOnMount} onClick={onAnother}>
          Add another
        </button>
        {!workerOfTask(task.id) && <TurnOn via={command} />}
        <Command name="start" task={task} via={command} />
        <a class="button" href={taskLink(task.id)}>
          Open it
        </a>
      </div>
    </Modal>
  );
}
