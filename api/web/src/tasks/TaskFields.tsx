import { useCallback, useLayoutEffect } from "preact/hooks";
import { call } from "../api/client";
import type { Task } from "../api/schema.gen";
import { workerOfTask } from "../api/taskIds";
import { useQuery } from "../api/useQuery";
import { loadOptions, named } from "../chat/branch";
import { Failure } from "../shell/Failure";
import { Field, Toggle } from "../shell/Field";
import { Select } from "../shell/Select";
import { projectName } from "../text/format";
import { atWork, modes, priorities } from "./describe";
import { auto, racing, shapeOf, type TaskForm } from "./form";

interface Props {
  form: TaskForm;
  onChange: (form: TaskForm) => void;
  /** It is a pattern for many tasks, so it names no other. */
  recurring?: boolean;
  /** The task that it changes, whose place and reviewer are settled. */
  editing?: Task;
}

const byDefault = ["", "Default"] as const;
const workspaces = [
  ["repo", "Worktree"],
  ["scratch", "Empty folder"],
  ["portfolio", "Portfolio"],
] as const;

async function loadChoices(machine: string) {
  const [options, repos] = await Promise.all([loadOptions(machine), call("listRepositories", { machine })]);
  return { ...options, repos };
}

/** Joins a control to one field of the form. */
const binder =
  ({ form, onChange }: Props) =>
  <Name extends keyof TaskForm>(name: Name) => ({
    value: form[name],
    onChange: (value: TaskForm[Name]) => onChange({ ...form, [name]: value }),
  });

export function TaskFields(props: Props) {
  const { form, onChange, editing } = props;
  const worker = editing ? workerOfTask(editing.id) : form.machine === "any" ? "" : (form.machine ?? "");
  const { data: options, failure } = useQuery(useCallback(() => loadChoices(worker), [worker]));
  const { agents = [], folders = [], repos = [] } = options ?? {};
  const bind = binder(props);
  const { works, branch, race } = shapeOf(form);
  const locked = editing && atWork(editing);

  useLayoutEffect(() => {
    if (!editing && branch && !form.repo && repos[0]) onChange({ ...form, repo: repos[0] });
  });
  const withChosen = (known: string[], chosen: string) =>
    [...new Set([...known, chosen])].filter((one) => one && one !== racing && one !== auto);
  const onAgent = (agent: string) =>
    onChange({ ...form, agent, model: "", effort: "", race: form.race || agents.slice(0, 2).join(", ") });

  return (
    <div class="task-fields">
      <Field label="Title" required {...bind("title")} />
      <Field
        label="What to do"
        rows={5}
        placeholder="The worker gets this unchanged. Without it, the title."
        disabled={locked}
        {...bind("prompt")}
      />
      <div class="pairs">
        {!editing && (
          <Select
            label="Workspace"
            value={form.workspace}
            options={workspaces}
            onChange={(workspace) => onChange({ ...form, workspace, repo: "" })}
          />
        )}
        {works && !(editing && race) && (
          <Select
            label="Agent"
            value={form.agent === racing && !race ? "" : form.agent}
            options={[
              ...(editing ? [] : [byDefault]),
              ...named(withChosen(agents, form.agent)),
              ...(editing ? [] : [[auto, "Auto, by the scorecard"] as const]),
              ...(branch && !editing ? [[racing, "Race several"] as const] : []),
            ]}
            disabled={locked}
            onChange={onAgent}
          />
        )}
      </div>
      {!works && <p class="hint">A portfolio has no worker. You or the orchestrator split it into tasks.</p>}
      {race && !editing && (
        <Field label="Runners" code required hint="Two to four, as in claude:opus, codex." {...bind("race")} />
      )}
      {!editing && form.workspace !== "scratch" && (
        <div>
          <Select
            label={branch ? "Repository" : "Folder of its repositories"}
            options={[
              ...(branch ? [] : [["", "Any"] as const]),
              ...withChosen(branch ? repos : folders, form.repo).map(
                (one) => [one, `${projectName(one)} · ${one}`] as const,
              ),
            ]}
            {...bind("repo")}
          />
          <p class={options && branch && !form.repo ? "caution" : "hint"}>
            For one that is not listed, run <code>deckctl task add</code> there, or name it in config.toml.
          </p>
        </div>
      )}
      <Failure text={failure} />
      {locked && <p class="hint">It is at work. Requeue it to change its text, agent or mode.</p>}
      <details open={editing !== undefined}>
        <summary>More options</summary>
        <RareFields {...props} agents={agents} />
      </details>
    </div>
  );
}

function RareFields(props: Props & { agents: string[] }) {
  const { form, onChange, recurring, editing, agents } = props;
  const bind = binder(props);
  const { works, branch, single } = shapeOf(form);
  const cast = form.agent !== auto;
  const locked = editing && atWork(editing);
  const yesOrNo = [["yes", "Open one"] as const, ["no", "None"] as const];
  const byHand = (["queued", "blocked", "done", "failed"] as const).filter((status) => status !== editing?.status);
  return (
    <div class="task-fields">
      {works && <Field label="Verify command" code placeholder="The repository’s" {...bind("verify")} />}
      <div class="pairs">
        <Select label="Priority" options={priorities.map((name, i) => [`${i}`, name] as const)} {...bind("priority")} />
        {works && <Select label="Mode" options={[byDefault, ...modes]} disabled={locked} {...bind("mode")} />}
        {single && cast && <Field label="Model" code placeholder="Default" disabled={locked} {...bind("model")} />}
        {works && cast && <Field label="Effort" code placeholder="Default" disabled={locked} {...bind("effort")} />}
        {!recurring && <Field label="Blocked by" code placeholder="3, 7" {...bind("blockedBy")} />}
        {!recurring && !editing && works && <Field label="Part of portfolio" code {...bind("parent")} />}
        {branch && single && (
          <Select label="Pull request" options={editing ? yesOrNo : [byDefault, ...yesOrNo]} {...bind("pr")} />
        )}
        {editing && editing.step !== "gather" && (
          <Select label="Set the status" options={[["", "Leave it"], ...named(byHand)]} {...bind("status")} />
        )}
      </div>
      {branch && (
        <Toggle label="Have it reviewed" on={form.review} onChange={(review) => onChange({ ...form, review })} />
      )}
      {branch && form.review && !editing && <ReviewerFields form={form} onChange={onChange} agents={agents} />}
      {editing && <Field label="Result" rows={2} {...bind("result")} />}
    </div>
  );
}

export function ReviewerFields(props: Props & { agents: string[] }) {
  const bind = binder(props);
  const options = [byDefault, ["other", "Another agent"] as const, ...named(props.agents)];
  return (
    <div class="pairs">
      <Select label="Reviewer" options={options} {...bind("reviewer")} />
      <Field label="Reviewer’s model" code placeholder="Default" {...bind("reviewerModel")} />
      <Field label="Reviewer’s effort" code placeholder="Default" {...bind("reviewerEffort")} />
    </div>
  );
}
