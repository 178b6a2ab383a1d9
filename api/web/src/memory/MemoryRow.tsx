import { Fragment } from "preact";
import { call } from "../api/client";
import type { Memory } from "../api/schema.gen";
import { Removal } from "../crons/Removal";
import { may } from "../state/access";
import { taskLink } from "../state/route";
import { openDialog } from "../tasks/dialog";
import { Age } from "../text/Age";
import { projectName } from "../text/format";
import { Words } from "../text/Text";

export function MemoryRow({ memory }: { memory: Memory }) {
  const { id, text } = memory;
  const removal = (
    <Removal what={`memory ${id}`} remove={() => call("removeMemory", { params: { id } })} refocus="memory-title">
      <Words text={text} />
    </Removal>
  );
  return (
    <li>
      <MemoryText memory={memory} />
      {may("removeMemory") && (
        <button type="button" aria-label={`Remove memory ${id}`} aria-haspopup="dialog" onClick={() => openDialog(removal)}>
          Remove
        </button>
      )}
    </li>
  );
}

export function MemoryText({ memory: { id, text, tags, repo, by, task, created_at } }: { memory: Memory }) {
  return (
    <div class="grow">
      <p class="lines">
        <Words text={text} />
      </p>
      <p class="hint">
        Memory {id} · <Age at={created_at} /> · by {task ? <a href={taskLink(task)}>{by}</a> : <Words text={by} />} ·{" "}
        <span title={repo}>{repo ? <Words text={projectName(repo)} /> : "every repository"}</span>
        {tags.map((tag) => (
          <Fragment key={tag}>
            {" "}
            <span class="tag">
              <Words text={tag} />
            </span>
          </Fragment>
        ))}
      </p>
    </div>
  );
}
