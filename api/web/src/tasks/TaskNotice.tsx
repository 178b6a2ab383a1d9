import { useRef } from "preact/hooks";
import type { Task } from "../api/schema.gen";
import { Critter } from "../critter/Critter";
import { useSteady } from "../inbox/useSteady";
import { useWarningCommand } from "../launch/Resume";
import { CardAge } from "../phone/CardAge";
import { taskLink } from "../state/route";
import { Clamp } from "../text/Clamp";
import { Words } from "../text/Text";
import { Command, remedyOf } from "./Commands";
import { castOf, needOf, placeOf, stateOf, toneOf } from "./describe";
import { Marks, PullRequestLink } from "./Marks";
import { useTask } from "./useTask";

/** A task in the inbox, with what settles it. */
export function TaskNotice({ task }: { task: Task }) {
  const card = useRef<HTMLElement>(null);
  const held = !useSteady(card);
  const command = useWarningCommand();
  const { id, title, pull_request, proposed } = task;
  const tone = toneOf(task);
  const pose = tone === "done" || tone === "error" ? tone : "waiting";
  const remedy = remedyOf(task);
  return (
    <article ref={card} class={`card notice ${pose}`} aria-labelledby={`task-${id}`} tabIndex={-1} data-item>
      <div class="card-head">
        <Critter pose={pose} size="small" />
        <h3 id={`task-${id}`}>
          <span class="who">
            <a href={taskLink(id)} aria-keyshortcuts="o">
              Task {id}: <Words text={title} />
            </a>{" "}
            <span class="quiet">
              <Words text={[placeOf(task), castOf(task)].filter(Boolean).join(" · ")} />
            </span>
          </span>{" "}
          <span class="what state">
            <Words text={stateOf(task)} />
          </span>
        </h3>
        <CardAge at={task.needs_at ?? task.updated_at} />
      </div>
      <p>
        <Words text={needOf(task)} /> <Marks task={task} />
      </p>
      {proposed && <Proposal id={id} />}
      <div class="actions">
        {remedy && <Command name={remedy} task={task} via={command} held={held} />}
        {pull_request && task.step === "merge" ? (
          <PullRequestLink of={pull_request} look="button" />
        ) : (
          !remedy && (
            <a class="button" href={taskLink(id)}>
              {task.commit ? "See the changes" : "Open"}
            </a>
          )
        )}
        <Command name={proposed ? "decline" : "seen"} task={task} via={command} held={held} />
      </div>
    </article>
  );
}

/** A person should read what an agent proposes before accepting it. */
function Proposal({ id }: { id: string }) {
  const { data, failure } = useTask(id);
  return (
    <Clamp whole="the whole text">
      <p class="lines quiet">
        <Words text={data?.prompt ?? failure ?? "Loading…"} />
      </p>
    </Clamp>
  );
}
