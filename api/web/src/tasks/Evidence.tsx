import type { ComponentChildren } from "preact";
import { useCallback, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Task, TaskCheck, TaskDetail } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Files } from "../changes/ChangesView";
import { Failure } from "../shell/Failure";
import { Panel } from "../shell/Panel";
import { chatLink } from "../state/route";
import { Clamp } from "../text/Clamp";
import { formatDuration, formatSoon, plural } from "../text/format";
import { Markdown } from "../text/Markdown";
import { Exact, Words } from "../text/Text";
import { shortCommit } from "./describe";

interface FindingProps {
  good: boolean;
  verdict: string;
  /** What it is bound to, and the task's present commit. */
  commit?: string;
  head?: string;
  note: string;
  startsOpen: boolean;
  children: ComponentChildren;
}

/** A verdict or a run. One on an older commit loses its colour, and says so. */
function Finding({ good, verdict, commit, head, note, startsOpen, children }: FindingProps) {
  const [toggled, setToggled] = useState<boolean>();
  const open = toggled ?? startsOpen;
  const older = commit !== undefined && commit !== head;
  return (
    <details
      class={`finding ${older ? "idle" : good ? "done" : "error"}`}
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open !== open && setToggled(currentTarget.open)}
    >
      <summary>
        <span class="state">{verdict}</span> {commit && <Exact text={shortCommit(commit)} />}{" "}
        {older && <span class="tag">an older commit</span>}{" "}
        <span class="quiet">
          <Words text={note} />
        </span>
      </summary>
      {open && <div>{children}</div>}
    </details>
  );
}

export function Reviews({ task }: { task: TaskDetail }) {
  if (task.reviews.length === 0) return null;
  return (
    <Panel title="Reviews">
      {task.reviews.toReversed().map(({ approved, commit, agent, at, notes, session }, i) => (
        <Finding
          key={at}
          good={approved}
          verdict={approved ? "Approved" : "Rejected"}
          commit={commit}
          head={task.commit}
          note={`${agent} · ${formatSoon(at)}`}
          startsOpen={i === 0}
        >
          <Clamp whole="the whole review">
            <Markdown text={notes} />
          </Clamp>
          <a href={chatLink(session)}>This reviewer’s chat</a>
        </Finding>
      ))}
    </Panel>
  );
}

const outcomeOf = ({ passed, timed_out, exit_code }: TaskCheck) =>
  passed ? "passed" : timed_out ? "timed out" : `failed with ${exit_code}`;

/** A terminal's colours mean nothing here. */
const colours = new RegExp(String.raw`\u001b\[[\d;]*[mK]`, "g");

export function Checks({ task }: { task: TaskDetail }) {
  if (task.checks.length === 0) return null;
  return (
    <Panel title="Verify and setup">
      {task.checks.toReversed().map((check, i) => (
        <Finding
          key={check.at}
          good={check.passed}
          verdict={`${check.setup ? "Setup" : "Verify"} ${outcomeOf(check)}`}
          commit={check.commit}
          head={task.commit}
          note={`${formatDuration(check.millis)} · ${formatSoon(check.at)}`}
          startsOpen={i === 0 && !check.passed}
        >
          <pre class="command">
            <Exact text={check.command} />
          </pre>
          <Clamp whole="the whole output" tail>
            <pre>
              <Words text={check.output.replace(colours, "") || "It printed nothing."} />
            </pre>
          </Clamp>
        </Finding>
      ))}
    </Panel>
  );
}

/** The diff is read again with each commit and step, and on request. */
export function TaskChanges({ task, title }: { task: Task; title: string }) {
  const { id } = task;
  const load = useCallback(
    async (_: unknown, signal: AbortSignal) => ({
      ...(await call("diffTask", { params: { id }, signal })),
      at: Date.now(),
    }),
    [id],
  );
  const { data, failure, reload } = useQuery(load, [task.commit, task.step, task.worktree].join());
  return (
    <div class="task-changes">
      <div class="title">
        <h2>
          <Words text={title} />
        </h2>
        <button type="button" class="link" onClick={reload}>
          Read again
        </button>
      </div>
      {task.step !== "prepare" && <Failure text={failure} />}
      {data && data.commits.length > 0 && (
        <details>
          <summary>{plural(data.commits.length, "commit")}</summary>
          <ol>
            {data.commits.map((commit) => (
              <li key={commit.id}>
                <Exact text={shortCommit(commit.id)} /> <Words text={commit.subject} />
              </li>
            ))}
          </ol>
        </details>
      )}
      {data && <Files changes={{ ...data, root: task.branch }} label={title} />}
    </div>
  );
}
