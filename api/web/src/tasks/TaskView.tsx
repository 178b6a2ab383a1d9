import { useEffect, useRef, useState } from "preact/hooks";
import { CopyButton } from "../admit/Secret";
import { call } from "../api/client";
import type { TaskDetail } from "../api/schema.gen";
import { workerOfTask } from "../api/taskIds";
import { useCommand } from "../api/useCommand";
import { useSteady } from "../inbox/useSteady";
import { Requests } from "../sessions/Needs";
import { Facts } from "../shell/Facts";
import { Failure } from "../shell/Failure";
import { Panel } from "../shell/Panel";
import { may } from "../state/access";
import { visible } from "../state/clock";
import { attempt } from "../state/messages";
import { chatLink, evalLink, taskLink, tasksLink } from "../state/route";
import { Clamp } from "../text/Clamp";
import { formatDollars, formatMoment, plural, sentence } from "../text/format";
import { Markdown } from "../text/Markdown";
import { Exact, Words } from "../text/Text";
import { AddTask } from "./AddTask";
import { Command, commandNames, Outlook, remedyOf } from "./Commands";
import { castOf, isParent, modes, needOf, placeOf, priorities, shortCommit, stateOf, toneOf } from "./describe";
import { EventRows } from "./Events";
import { Checks, Reviews, TaskChanges } from "./Evidence";
import { Marks, PullRequestLink } from "./Marks";
import { Race } from "./Race";
import { TurnOn } from "./Scheduler";
import { Activity, TaskCard } from "./TaskCard";
import { useTask } from "./useTask";

export function TaskView({ id }: { id: string }) {
  const { data: task, failure } = useTask(id);
  useSeenOnOpening(task);
  return (
    <>
      <a class="back" href={tasksLink} aria-keyshortcuts="Escape" data-global>
        ← Tasks
      </a>
      {task ? <Shown task={task} /> : <h1>{failure ? <Words text={failure} /> : "Loading…"}</h1>}
    </>
  );
}

/** Only a task that is done needs no more than a look. */
function useSeenOnOpening(task: TaskDetail | undefined) {
  const opened = useRef(false);
  const looking = visible.value;
  useEffect(() => {
    if (opened.current || !task || !looking) return;
    opened.current = true;
    if (task.needs && task.status === "done" && may("markTaskSeen", workerOfTask(task.id)))
      attempt(call("markTaskSeen", { params: { id: task.id } }));
  }, [task, looking]);
}

function Shown({ task }: { task: TaskDetail }) {
  const { children = [], race, result, prompt } = task;
  return (
    <>
      <Head task={task} />
      <Controls task={task} />
      {!race && <Requests id={task.review_session ?? task.session} />}
      {race && <Race runners={children} winner={task.winner} />}
      <div class="columns task-page">
        <div class="wide">
          {result && (
            <Panel title="Result">
              <Clamp whole="the whole result">
                <Markdown text={result} />
              </Clamp>
            </Panel>
          )}
          {task.workspace === "portfolio" && children.length > 0 && <Children task={task} />}
          <Reviews task={task} />
          <Checks task={task} />
          {!isParent(task) && task.branch && <TaskChanges task={task} title="Changes" />}
          <Panel title="Text">
            <Clamp whole="the whole text">
              <p class="lines">
                <Words text={prompt} />
              </p>
            </Clamp>
          </Panel>
        </div>
        <div class="side">
          <Panel title="Facts">
            <TaskFacts task={task} />
            {task.started_at && !isParent(task) && (
              <a href={evalLink("episodes", { task: task.id })}>See its episodes</a>
            )}
          </Panel>
          <Panel title="Events">
            <Clamp whole="all events">
              <EventRows events={task.events} own />
            </Clamp>
          </Panel>
        </div>
      </div>
    </>
  );
}

function Head({ task }: { task: TaskDetail }) {
  const { id, title, status, cause, reason, needs, branch, pull_request } = task;
  const told = status === "done" || task.step === "merge" || (reason && needs?.endsWith(reason));
  return (
    <div class={`task-head ${toneOf(task)}`}>
      <h1>
        <span class="quiet">#{id}</span> <Words text={title} />
      </h1>
      <p class="marks">
        <span class="state" role="status">
          <Words text={stateOf(task)} />
        </span>
        <Marks task={task} />
        <span class="quiet">
          <Words text={[castOf(task), placeOf(task)].filter(Boolean).join(" · ")} />
        </span>
      </p>
      {branch && (
        <p>
          <Exact text={branch} /> <CopyButton text={branch} label="Copy the branch’s name" />
        </p>
      )}
      {pull_request && (
        <p>
          <PullRequestLink of={pull_request} />
        </p>
      )}
      {reason && (
        <p class={status === "failed" ? "failure" : cause ? "caution" : ""}>
          <Words text={sentence(reason.replace(/\.$/, ""))} />
        </p>
      )}
      {needs && !told && (
        <p class="caution">
          <Words text={needOf(task)} />
        </p>
      )}
      {task.outlook && <Outlook task={task} />}
      <Activity task={task} />
    </div>
  );
}

function Controls({ task }: { task: TaskDetail }) {
  const command = useCommand();
  const row = useRef<HTMLDivElement>(null);
  const steady = useSteady(row);
  const remedy = remedyOf(task);
  const names = commandNames.toSorted((a, b) => Number(b === remedy) - Number(a === remedy));
  return (
    <div class="task-head">
      <div class="actions" role="group" aria-label="Commands" ref={row}>
        {task.workspace === "portfolio" && !task.proposed && task.status !== "cancelled" && (
          <AddTask parent={task.id} />
        )}
        {task.ready && <TurnOn via={command} />}
        {names.map((name) => (
          <Command key={name} name={name} task={task} via={command} held={!steady} global />
        ))}
        {task.session && (
          <a class="button" href={chatLink(task.session)}>
            Worker’s chat
          </a>
        )}
        {task.review_session && (
          <a class="button" href={chatLink(task.review_session)}>
            Reviewer’s chat
          </a>
        )}
      </div>
      <Failure text={command.failure} />
    </div>
  );
}

const childrenAtOnce = 50;

function Children({ task: { children = [] } }: { task: TaskDetail }) {
  const [limit, setLimit] = useState(childrenAtOnce);
  return (
    <section class="task-list" aria-labelledby="children-title">
      <h2 id="children-title">Its tasks</h2>
      <ul>
        {children.slice(0, limit).map((child) => (
          <TaskCard key={child.id} task={child} />
        ))}
      </ul>
      {children.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + childrenAtOnce)}>
          {plural(children.length - limit, "more task")}
        </button>
      )}
    </section>
  );
}

function TaskFacts({ task }: { task: TaskDetail }) {
  const exact = (text?: string) => text && <Exact text={text} />;
  const links = (ids?: string[]) =>
    ids?.map((id) => (
      <>
        <a href={taskLink(id)}>#{id}</a>{" "}
      </>
    ));
  const words = (...parts: (string | undefined)[]) => parts.filter(Boolean).join(" · ");
  const { reviewer, started_at, finished_at } = task;
  const rows = {
    Status: task.status.replace("_", " "),
    Priority: priorities[task.priority],
    "Part of": task.parent && links([task.parent]),
    "Blocked by": links(task.blocked_by),
    Agent: words(task.agent, task.model, task.effort),
    Choice: task.choice,
    Mode: modes.find(([mode]) => mode === task.mode)?.[1],
    Verify: exact(task.verify),
    Reviewer: task.no_review ? "none" : words(reviewer?.agent, reviewer?.model, reviewer?.effort),
    Publishing: task.pr && "as a pull request",
    Repository: exact(task.repo),
    Base: exact(task.base),
    Commit: exact(task.commit && shortCommit(task.commit)),
    Worktree: exact(task.worktree),
    Added: `${formatMoment(task.created_at)} by ${task.by}`,
    Started: started_at && formatMoment(started_at),
    Finished: finished_at && formatMoment(finished_at),
  };
  const cost = started_at && { Cost: task.cost_usd !== null && formatDollars(task.cost_usd) };
  return <Facts rows={{ ...Object.fromEntries(Object.entries(rows).filter(([, value]) => value)), ...cost }} />;
}
