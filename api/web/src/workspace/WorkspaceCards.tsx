import { useCallback, useLayoutEffect, useRef } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import type { Chat, Project, Run } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { may } from "../state/access";
import { attempt } from "../state/messages";
import { topics } from "../state/topics";
import { projectName, sentence } from "../text/format";
import { Exact, prose, Words } from "../text/Text";
import { dismiss, runs } from "./runs";

export function WorkspaceCards({ chat }: { chat?: Chat }) {
  return (
    <>
      {chat?.origin === "chat" && may("listOffers") && <Offers chat={chat} />}
      {runs.value.map((run) => (
        <RunCard key={run.id} run={run} />
      ))}
    </>
  );
}

function Offers({ chat }: { chat: Chat }) {
  const { id } = chat;
  const load = useCallback(() => call("listOffers", { params: { id } }), [id]);
  // One at a time, since each answer sets the whole list of folders.
  const [project] = useQuery(load, topics.offers.value).data ?? [];
  return project ? <Offer key={project.path} id={id} project={project} /> : null;
}

function Offer({ id, project: { name, path } }: { id: string; project: Project }) {
  const command = useCommand();
  const add = async () => {
    const { folders = [] } = (await call("getChat", { params: { id } })).settings;
    await call("setChat", { params: { id }, body: { folders: [...folders, path] }, signal: noDeadline });
  };
  const decline = () => call("closeOffer", { params: { id }, body: { path } });
  return (
    <section class="card folder-offer" aria-label={`Add ${name} to this chat?`}>
      <div class="actions">
        <div class="grow">
          <p>
            Let the agent work in{" "}
            <strong>
              <Words text={name} />
            </strong>{" "}
            too, from its next turn?
          </p>
          <p class="quiet">
            <Exact text={path} />
          </p>
        </div>
        <button type="button" class="primary" aria-disabled={command.running} onClick={() => command.run(add)}>
          Add folder
        </button>
        <button type="button" aria-disabled={command.running} onClick={() => command.run(decline)}>
          No
        </button>
      </div>
      {command.failure && (
        <p class="failure" role="alert">
          <Words text={command.failure} />
        </p>
      )}
    </section>
  );
}

const looks = {
  running: ["working", "Running"],
  succeeded: ["done", "Done"],
  failed: ["error", "Failed"],
  stopped: ["idle", "Stopped"],
} as const;

/** Drops the colours of a program that prints them to a pipe, and all but the last state of a progress line. */
const asPrinted = (output: string) =>
  output
    .replace(/\p{Cc}(?<![\n\t\r])\[[\d;?]*[A-Za-z]/gu, "")
    .split("\n")
    .map((line) => line.trimEnd().split("\r").at(-1))
    .join("\n")
    .trimEnd();

function RunCard({ run: { id, label, dir, state, exit_code, note, output, clipped } }: { run: Run }) {
  const [tone, word] = looks[state];
  const frame = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) frame.current?.scrollTo(0, frame.current.scrollHeight);
  }, [output]);
  return (
    <section class="card run-card" aria-label={label}>
      <div class="actions">
        <p class="grow" role="status">
          <strong>
            <Words text={label} />
          </strong>{" "}
          <span class={`state ${tone}`}>{word}</span>{" "}
          <span class="quiet">
            <Words text={`in ${projectName(dir)}${exit_code === undefined ? "" : `, exit code ${exit_code}`}`} />
          </span>
        </p>
        {state === "running" ? (
          <button type="button" onClick={() => attempt(call("stopRun", { params: { id } }))}>
            Stop
          </button>
        ) : (
          <button type="button" class="plain" onClick={() => dismiss(id)}>
            Dismiss
          </button>
        )}
      </div>
      {note && (
        <p>
          <Words text={sentence(note)} />
        </p>
      )}
      {output && (
        <pre
          ref={frame}
          tabIndex={0}
          onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
            (atEnd.current = scrollHeight - scrollTop - clientHeight < 8)
          }
        >
          {clipped && <span class="quiet">(Only the end is kept.){"\n"}</span>}
          {prose(asPrinted(output))}
        </pre>
      )}
    </section>
  );
}
