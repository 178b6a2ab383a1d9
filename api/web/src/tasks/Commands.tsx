import type { VNode } from "preact";
import { call, noDeadline, type Operation } from "../api/client";
import type { Task, TaskDetail } from "../api/schema.gen";
import { workerOfTask } from "../api/taskIds";
import type { Command as Runner } from "../api/useCommand";
import { may } from "../state/access";
import { Words } from "../text/Text";
import { CancelDialog } from "./CancelDialog";
import { atWork, finished, isParent, stateOf } from "./describe";
import { openDialog } from "./dialog";
import { EditDialog, PublishDialog, ResumeDialog, ReviewDialog } from "./dialogs";

type Offer = { label: string; op: Operation; applies: (task: Task) => boolean; key?: string } & (
  { run: (params: { id: string }) => Promise<unknown> } | { dialog: (task: Task) => VNode }
);

const signal = noDeadline;

const halted = ({ status }: Task) => status === "blocked" || status === "failed";
const resting = ({ step }: Task) => !step || step === "close";
const free = (task: Task) => !isParent(task) && !task.waiting_for;
const hasWork = (task: Task) => task.workspace === "repo" && task.branch !== "" && task.cause !== "setup_failed";

function startable(task: Task): boolean {
  if (task.race) return task.status === "queued" && !task.waiting_for;
  return free(task) && resting(task) && (halted(task) || task.status === "queued" || task.status === "claimed");
}

function publishable(task: Task): boolean {
  if (task.cause === "publish_failed" || task.cause === "pr_closed") return true;
  return task.status === "done" && hasWork(task) && !task.pull_request;
}

/** When each applies follows actors/task/commands.go. */
const offers = {
  accept: {
    label: "Accept",
    op: "updateTask",
    applies: ({ proposed, racing }) => proposed === true && !racing,
    run: (params) => call("updateTask", { params, body: { accept: true }, signal }),
  },
  decline: {
    label: "Decline",
    op: "cancelTask",
    applies: ({ proposed, racing }) => proposed === true && !racing,
    run: (params) => call("cancelTask", { params, body: {}, signal }),
  },
  start: {
    label: "Start now",
    op: "startTask",
    applies: startable,
    run: (params) => call("startTask", { params, body: {}, signal }),
  },
  fresh: {
    label: "Start in a new session",
    op: "startTask",
    applies: (task) => startable(task) && task.session !== "",
    run: (params) => call("startTask", { params, body: { fresh: true }, signal }),
  },
  claim: {
    label: "Claim",
    op: "claimTask",
    applies: (task) => free(task) && task.status === "queued",
    run: (params) => call("claimTask", { params }),
  },
  requeue: {
    label: "Requeue",
    op: "requeueTask",
    applies: (task) => !isParent(task) && (halted(task) || (!finished(task) && task.status !== "queued")),
    run: (params) => call("requeueTask", { params, signal }),
  },
  resume: {
    label: "Resume",
    op: "resumeTask",
    key: "r",
    applies: (task) => !isParent(task) && (finished(task) || halted(task)),
    dialog: (task) => <ResumeDialog task={task} />,
  },
  review: {
    label: "Review",
    op: "reviewTask",
    applies: (task) => !isParent(task) && hasWork(task) && !atWork(task) && task.status !== "cancelled",
    dialog: (task) => <ReviewDialog task={task} />,
  },
  publish: {
    label: "Publish",
    op: "publishTask",
    applies: publishable,
    dialog: (task) => <PublishDialog task={task} />,
  },
  edit: { label: "Edit", op: "updateTask", applies: () => true, dialog: ({ id }) => <EditDialog id={id} /> },
  cancel: {
    label: "Cancel the task",
    op: "cancelTask",
    applies: (task) => !finished(task) && (!task.proposed || task.racing === true),
    dialog: (task) => <CancelDialog task={task} />,
  },
  clean: {
    label: "Clean up",
    op: "cancelTask",
    applies: (task) => finished(task) && (task.worktree !== "" || task.branch !== "" || isParent(task)),
    dialog: (task) => <CancelDialog task={task} />,
  },
  seen: {
    label: "Mark seen",
    op: "markTaskSeen",
    key: "s",
    applies: ({ needs, proposed }) => needs !== undefined && !proposed,
    run: (params) => call("markTaskSeen", { params }),
  },
} satisfies Record<string, Offer>;

type CommandName = keyof typeof offers;

export const commandNames = Object.keys(offers) as CommandName[];

/** The command that takes a task on from where it waits for a person. */
export function remedyOf(task: Task): CommandName | undefined {
  if (task.proposed) return "accept";
  if (task.cause === "publish_failed" || task.cause === "pr_closed") return "publish";
  if (task.cause === "reviewer_failed" || (task.status === "review" && resting(task))) return "review";
  if (task.cause === "spawn_failed" || task.cause === "setup_failed") return "start";
  return halted(task) && !isParent(task) ? "resume" : undefined;
}

interface Props {
  name: CommandName;
  task: Task;
  via: Runner;
  /** It has just moved. */
  held?: boolean;
  /** Its key works anywhere in the view. */
  global?: boolean;
}

/** A command's button, where the task's state and this device's scope allow it. */
export function Command({ name, task, via, held, global }: Props) {
  const offer: Offer = offers[name];
  if (!may(offer.op, workerOfTask(task.id)) || !offer.applies(task)) return null;
  const asks = "dialog" in offer;
  return (
    <button
      type="button"
      class={name === remedyOf(task) ? "primary" : ""}
      aria-haspopup={asks ? "dialog" : undefined}
      aria-keyshortcuts={offer.key}
      data-global={global}
      aria-disabled={held === true || (via.running && !asks)}
      onClick={() => (asks ? openDialog(offer.dialog(task)) : via.run(() => offer.run({ id: task.id })))}
    >
      {offer.label}
    </button>
  );
}

export function Outlook({ task }: { task: TaskDetail }) {
  if (!task.outlook) return <p>{stateOf(task)}.</p>;
  // The page has buttons for the commands that deckd names in brackets.
  const outlook = task.outlook.replace(/ \(`deckctl [^)]*\)/, "");
  return (
    <p class={outlook.startsWith("It will not") ? "caution" : ""}>
      <Words text={outlook} />
    </p>
  );
}
