import type { Access, NewTask, TaskStatus, TaskUpdate, TaskWorkspace } from "../api/schema.gen";

const lastKeys = { repo: "deckd.task.repo", agent: "deckd.task.agent" };

/** A task as it is typed. An empty field leaves the choice to the repository's settings. */
export interface TaskForm {
  /** A worker, "any", or nothing for this machine. */
  machine?: string;
  title: string;
  prompt: string;
  workspace: TaskWorkspace;
  repo: string;
  agent: string;
  model: string;
  effort: string;
  priority: string;
  blockedBy: string;
  parent: string;
  race: string;
  verify: string;
  mode: Access | "";
  pr: "" | "yes" | "no";
  review: boolean;
  reviewer: string;
  reviewerModel: string;
  reviewerEffort: string;
  result: string;
  status: TaskStatus | "";
}

/** Stands in the place of an agent. No agent's name begins like this. */
export const racing = "+race";
/** Leaves the agent and its model to deckd. */
export const auto = "auto";

export function formOf(task?: Partial<NewTask> & { result?: string }): TaskForm {
  const last = (name: keyof typeof lastKeys) => (task ? null : localStorage.getItem(lastKeys[name])) ?? "";
  return {
    title: task?.title ?? "",
    prompt: task?.prompt ?? "",
    workspace: task?.workspace ?? "repo",
    repo: task?.repo ?? last("repo"),
    agent: task?.race?.length ? racing : (task?.agent ?? last("agent")),
    model: task?.model ?? "",
    effort: task?.effort ?? "",
    priority: String(task?.priority ?? 2),
    blockedBy: task?.blocked_by?.join(", ") ?? "",
    parent: task?.parent ?? "",
    race: task?.race?.join(", ") ?? "",
    verify: task?.verify ?? "",
    mode: task?.mode ?? "",
    pr: task?.pr === undefined ? "" : task.pr ? "yes" : "no",
    review: !task?.no_review,
    reviewer: task?.reviewer?.agent ?? "",
    reviewerModel: task?.reviewer?.model ?? "",
    reviewerEffort: task?.reviewer?.effort ?? "",
    result: task?.result ?? "",
    status: "",
  };
}

export function rememberChoices({ machine, workspace, repo, agent }: TaskForm) {
  if (workspace === "repo" && !machine) localStorage.setItem(lastKeys.repo, repo);
  if (agent !== racing) localStorage.setItem(lastKeys.agent, agent);
}

/** Which of a form's fields mean something. The others are neither shown nor sent. */
export function shapeOf({ workspace, agent }: TaskForm) {
  const [works, branch] = [workspace !== "portfolio", workspace === "repo"];
  const race = branch && agent === racing;
  return { works, branch, race, single: works && !race };
}

const listed = (text: string) => text.split(/[\s,]+/).filter(Boolean);
const given = (applies: boolean, text: string) => (applies && text.trim()) || undefined;

export function newTaskOf(form: TaskForm): NewTask {
  const { works, branch, race, single } = shapeOf(form);
  const reviewed = branch && form.review;
  return {
    title: form.title,
    prompt: form.prompt.trim() ? form.prompt : undefined,
    workspace: form.workspace,
    repo: form.workspace === "scratch" ? undefined : form.repo,
    agent: given(single && form.agent !== racing, form.agent),
    model: given(single, form.model),
    effort: given(works, form.effort),
    priority: Number(form.priority),
    blocked_by: listed(form.blockedBy),
    parent: given(works, form.parent),
    race: race ? listed(form.race) : undefined,
    verify: given(works, form.verify),
    mode: (works && form.mode) || undefined,
    pr: branch && single && form.pr ? form.pr === "yes" : undefined,
    no_review: branch && !form.review,
    reviewer: {
      agent: given(reviewed, form.reviewer),
      model: given(reviewed, form.reviewerModel),
      effort: given(reviewed, form.reviewerEffort),
    },
  };
}

/** Only what was edited, so that whatever has changed elsewhere meanwhile stays. */
export function changeOf(before: TaskForm, form: TaskForm): TaskUpdate {
  const edited = <T>(field: keyof TaskForm, value: T) => (form[field] === before[field] ? undefined : value);
  // deckd drops the model and effort along with the agent.
  const cast = (field: "model" | "effort") => edited(field, form[field].trim()) ?? edited("agent", form[field].trim());
  return {
    title: edited("title", form.title),
    prompt: edited("prompt", form.prompt.trim() ? form.prompt : form.title),
    status: form.status || undefined,
    priority: edited("priority", Number(form.priority)),
    agent: edited("agent", form.agent),
    model: cast("model"),
    effort: cast("effort"),
    blocked_by: edited("blockedBy", listed(form.blockedBy)),
    result: edited("result", form.result),
    verify: edited("verify", form.verify.trim()),
    mode: edited("mode", form.mode as Access),
    no_review: edited("review", !form.review),
    pr: edited("pr", form.pr === "yes"),
  };
}
