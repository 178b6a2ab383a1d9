import { useEffect, useState } from "preact/hooks";
import { call, explain, noDeadline } from "../api/client";
import type { Task, TaskDetail } from "../api/schema.gen";
import { workerOfTask } from "../api/taskIds";
import { useCommand } from "../api/useCommand";
import { useOptions } from "../chat/branch";
import { Field, Toggle } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { warn } from "../state/messages";
import { Exact, Words } from "../text/Text";
import { closeDialog } from "./dialog";
import { changeOf, formOf, newTaskOf } from "./form";
import { ReviewerFields, TaskFields } from "./TaskFields";
import { useDraft } from "./useDraft";
import { useTask } from "./useTask";

export function EditDialog({ id }: { id: string }) {
  const { data, failure } = useTask(id);
  useEffect(() => (failure ? warn(failure) : undefined), [failure]);
  return data ? <EditForm task={data} /> : null;
}

function EditForm({ task }: { task: TaskDetail }) {
  const [before] = useState(() => formOf({ ...task, pr: task.pr === true }));
  const [form, setForm] = useState(before);
  const command = useCommand();
  const input = { params: { id: task.id }, body: changeOf(before, form), signal: noDeadline };
  const onSubmit = () => command.run(() => call("updateTask", input).then(closeDialog));
  return (
    <Modal title={`Edit #${task.id}`} onClose={closeDialog} command={command} submit={{ label: "Save", onSubmit }}>
      <TaskFields form={form} onChange={setForm} editing={task} />
    </Modal>
  );
}

export function ResumeDialog({ task: { id, reason } }: { task: Task }) {
  const draft = useDraft(`resume${id}`, () => "");
  const [now, setNow] = useState(true);
  const command = useCommand();
  const [params, signal] = [{ id }, noDeadline];
  const start = async () => {
    try {
      await call("startTask", { params, body: {}, signal });
    } catch (failure) {
      // The scheduler may have been quicker.
      const { status, cause } = await call("getTask", { params });
      if (status === "queued" || cause) throw failure;
    }
  };
  const onSubmit = () =>
    command.run(async () => {
      await call("resumeTask", { params, body: { prompt: draft.value }, key: draft.key, signal });
      draft.clear();
      closeDialog();
      if (now) start().catch((failure: unknown) => warn(explain(failure)));
    });
  return (
    <Modal title={`Resume #${id}`} onClose={closeDialog} command={command} submit={{ label: "Resume", onSubmit }}>
      {reason && (
        <p class="caution">
          <Words text={reason} />
        </p>
      )}
      <Field
        label="What to add (optional)"
        rows={4}
        hint="It goes on with its branch, and this is added to its text."
        value={draft.value}
        onChange={draft.set}
      />
      <Toggle label="Start it now, without the scheduler" on={now} onChange={setNow} />
    </Modal>
  );
}

export function ReviewDialog({ task: { id, reviewer } }: { task: Task }) {
  const agents = useOptions(workerOfTask(id)).data?.agents ?? [];
  const [form, setForm] = useState(() => formOf({ reviewer }));
  const command = useCommand();
  const body = { ...newTaskOf(form).reviewer };
  const onSubmit = () =>
    command.run((key) => call("reviewTask", { params: { id }, body, key, signal: noDeadline }).then(closeDialog));
  return (
    <Modal title={`Review #${id}`} onClose={closeDialog} command={command} submit={{ label: "Review", onSubmit }}>
      <p>deckd verifies the work as it is now, and gives it to a fresh reviewer.</p>
      <ReviewerFields form={form} onChange={setForm} agents={agents} />
    </Modal>
  );
}

export function PublishDialog({ task: { id, branch } }: { task: Task }) {
  const command = useCommand();
  const onSubmit = () =>
    command.run((key) => call("publishTask", { params: { id }, key, signal: noDeadline }).then(closeDialog));
  return (
    <Modal title={`Publish #${id}`} onClose={closeDialog} command={command} submit={{ label: "Publish", onSubmit }}>
      <p>
        This pushes <Exact text={branch} /> and opens a pull request. deckd never merges it.
      </p>
    </Modal>
  );
}
