import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Cron } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { named, useOptions } from "../chat/branch";
import { RepoChoice } from "../memory/RepoChoice";
import { Field } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { Select } from "../shell/Select";
import { closeDialog } from "../tasks/dialog";
import { formOf, newTaskOf } from "../tasks/form";
import { TaskFields } from "../tasks/TaskFields";
import { useDraft } from "../tasks/useDraft";

const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

interface When {
  schedule: string;
  zone: string;
}

function WhenFields<T extends When>({ form, onChange }: { form: T; onChange: (form: T) => void }) {
  return (
    <div class="pairs">
      <Field
        label="Schedule"
        code
        required
        hint="Minute, hour, day, month and weekday, or such as @daily or @every 90m."
        placeholder="0 3 * * mon"
        value={form.schedule}
        onChange={(schedule) => onChange({ ...form, schedule })}
      />
      <Field label="Time zone" code required value={form.zone} onChange={(zone) => onChange({ ...form, zone })} />
    </div>
  );
}

export function AddCron() {
  const draft = useDraft("cron", () => ({ ...formOf(), name: "", schedule: "", zone: ownZone() }));
  const command = useCommand();
  const form = draft.value;
  const onSubmit = () =>
    command.run(async () => {
      const { name, schedule, zone } = form;
      await call("addCron", { body: { name, schedule, zone: zone.trim(), task: newTaskOf(form) }, key: draft.key });
      draft.clear();
      closeDialog();
    });
  return (
    <Modal title="Add a cron" onClose={closeDialog} dismiss="Close" command={command} submit={{ label: "Add", onSubmit }}>
      <Field label="Name" code required value={form.name} onChange={(name) => draft.set({ ...form, name })} />
      <WhenFields form={form} onChange={draft.set} />
      <TaskFields recurring form={form} onChange={(task) => draft.set({ ...form, ...task })} />
    </Modal>
  );
}

export function SetUpDream({ dream }: { dream?: Cron }) {
  const { agent = "", model = "" } = dream?.task ?? {};
  const [form, setForm] = useState({ schedule: dream?.schedule ?? "0 4 * * *", zone: dream?.zone ?? ownZone(), agent, model });
  const [repo, setRepo] = useState("");
  const agents = useOptions("").data?.agents ?? [];
  const command = useCommand();
  const onSubmit = () => command.run(() => call("setUpDream", { body: { ...form, repo } }).then(closeDialog));
  return (
    <Modal title="Dreaming" onClose={closeDialog} command={command} submit={{ label: "Save", onSubmit }}>
      <p>
        A worker reads the last day’s tasks, keeps a few lessons as memories, and proposes tasks for problems that came
        twice. It changes no code. {!dream && "Its cron starts disabled."}
      </p>
      <WhenFields form={form} onChange={setForm} />
      <RepoChoice none={dream?.focus ?? "All"} value={repo} onChange={setRepo} />
      <div class="pairs">
        <Select
          label="Agent"
          value={form.agent}
          options={[agent ? [agent, agent] : ["", "Default"], ...named(agents.filter((one) => one !== agent))]}
          onChange={(chosen) => setForm({ ...form, agent: chosen, model: "" })}
        />
        <Field
          label="Model"
          code
          placeholder={(form.agent === agent && model) || "Default"}
          value={form.model}
          onChange={(typed) => setForm({ ...form, model: typed })}
        />
      </div>
    </Modal>
  );
}
