import type { Task, TaskCause, TaskStatus, TaskStep } from "../api/schema.gen";
import { formatSoon, projectName, sentence } from "../text/format";

export const priorities = ["P0, first", "P1", "P2", "P3", "P4, last"];

export const modes = [
  ["ask", "Asks as it is set up"],
  ["edits", "Edits freely"],
  ["yolo", "Allowed everything"],
] as const;

const tones: Record<TaskStatus, string> = {
  queued: "idle",
  claimed: "working",
  in_progress: "working",
  review: "working",
  blocked: "waiting",
  done: "done",
  failed: "error",
  cancelled: "ended",
};

const causes: Record<TaskCause, string> = {
  spawn_failed: "Could not start",
  setup_failed: "Setup failed",
  agent_failed: "Its agent failed",
  stopped: "Stopped",
  stalled: "Stalled",
  reported: "Its worker needs help",
  verify_failed: "Verify keeps failing",
  review_loop: "Rejected too often",
  reviewer_failed: "No verdict",
  publish_failed: "Could not publish",
  pr_closed: "Pull request closed",
  children_failed: "Its tasks failed",
  error: "Error",
};

const steps: Partial<Record<TaskStep, string>> = {
  prepare: "Setting up",
  work: "Working",
  verify: "Verifying",
  review: "Being reviewed",
  publish: "Publishing",
  merge: "Ready to merge",
};

export const finished = ({ status }: Task) => status === "done" || status === "failed" || status === "cancelled";

export const isParent = ({ workspace, race }: Task) => workspace === "portfolio" || race !== undefined;

/** Follows task.Record.atWork. */
export const atWork = ({ step }: Task) => step !== undefined && step !== "merge" && step in steps;

export const shortCommit = (commit: string) => commit.slice(0, 8);

export const numbered = (ids: string[]) => ids.map((id) => `#${id}`).join(", ");

/** The class that gives a task its colour. */
export function toneOf(task: Task): string {
  if (task.step === "merge") return "done";
  if (task.proposed || task.waits_until || (task.status === "review" && !atWork(task))) return "waiting";
  return tones[task.status];
}

/** What a task does or waits for, in a few words. */
export function stateOf(task: Task): string {
  if (task.proposed) return "Proposed";
  if (task.waits_until) return `Goes on at ${formatSoon(task.waits_until)}`;
  const doing = task.cause ? causes[task.cause] : steps[task.step ?? ""];
  if (doing) return task.status === "failed" && task.cause === "stopped" ? "Failed" : doing;
  switch (task.status) {
    case "queued":
      if (task.waiting_for) return `Waits for ${numbered(task.waiting_for)}`;
      return task.workspace === "portfolio" && !task.step ? "Waits to be split" : "Queued";
    case "claimed":
      return `Claimed by ${task.claimed_by ?? "someone"}`;
    case "in_progress":
      return task.race ? "Racing" : "Its tasks are under way";
    case "review":
      return "Waits for a review";
    case "done":
      return task.pull_request?.state === "merged" ? "Merged" : "Done";
    default:
      return task.status.charAt(0).toUpperCase() + task.status.slice(1);
  }
}

export const placeOf = ({ repo, workspace }: Task) => (workspace === "repo" && repo ? projectName(repo) : workspace);

export const castOf = ({ race, agent, model }: Task) => race?.join(" v ") ?? [agent, model].filter(Boolean).join(":");

/** What a person should know or do, less the status, which stands beside it. */
export const needOf = ({ needs = "", status }: Task) =>
  sentence(needs.replace(new RegExp(`^${status}: |\\.$`, "g"), "")).replace(/^Http/, "http");
