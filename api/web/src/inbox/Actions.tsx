import { useState } from "preact/hooks";
import type { Answer, Request } from "../api/schema.gen";
import { focusOnMount, submitOnEnter } from "../shell/shortcuts";
import { holds } from "../state/access";
import { Exact, hasHidden, Words } from "../text/Text";
import { answer } from "./answer";
import type { Draft, Entry } from "./entries";
import { answersOf } from "./Questions";

interface Props {
  entry: Entry;
  request: Request;
  /** The detail has been on show long enough to be read. */
  armed: boolean;
  steady: boolean;
}

interface Proposal {
  answer: Answer;
  consequence: string;
}

export function Actions({ entry, request, armed, steady }: Props) {
  const [proposal, setProposal] = useState<Proposal>();
  const draft = entry.draft.value;
  const button = { type: "button", disabled: !armed, "aria-disabled": !steady || entry.sending.value } as const;

  const send = (body: Answer) => {
    setProposal(undefined);
    void answer(entry, body);
  };
  const allow = (extras: Omit<Answer, "decision">, consequence: string) => {
    const body: Answer = { decision: "allow", ...extras };
    if (request.danger || request.clipped) setProposal({ answer: body, consequence });
    else send(body);
  };
  const open = (form: Draft["form"]) => {
    setProposal(undefined);
    entry.edit({ form });
  };
  const close = (event: Event) => {
    event.stopPropagation();
    (event.currentTarget as Element).closest<HTMLElement>("[data-item]")?.focus();
    open(undefined);
  };
  const closeOnEscape = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !event.isComposing) close(event);
  };
  const cancel = (
    <button type="button" onClick={close} ref={proposal && focusOnMount}>
      Cancel
    </button>
  );

  const answers = request.questions && answersOf(request.questions, draft);
  const command = draft.command ?? request.command ?? "";

  return (
    <div class="answering" data-guarded>
      {draft.form === "reason" && (
        <div class="form" onKeyDown={closeOnEscape}>
          <label>
            What the agent is told
            <input
              type="text"
              ref={focusOnMount}
              autocomplete="off"
              value={draft.reason}
              onInput={(event) => entry.edit({ reason: event.currentTarget.value })}
              onKeyDown={submitOnEnter}
            />
          </label>
          <div class="actions">
            <button
              {...button}
              class="primary"
              data-submit
              onClick={() => send({ decision: "deny", reason: draft.reason.trim() || undefined })}
            >
              Deny and tell it
            </button>
            {cancel}
          </div>
        </div>
      )}
      {draft.form === "command" && (
        <div class="form" onKeyDown={closeOnEscape}>
          <label>
            Command to run instead
            <textarea
              ref={focusOnMount}
              rows={Math.min(10, (request.command ?? "").split("\n").length + 1)}
              spellcheck={false}
              autocapitalize="off"
              autocorrect="off"
              value={command}
              onInput={(event) => {
                setProposal(undefined);
                entry.edit({ command: event.currentTarget.value });
              }}
              onKeyDown={submitOnEnter}
            />
          </label>
          {hasHidden(command) && (
            <p class="caution">
              It holds invisible characters: <Exact text={command} />
            </p>
          )}
          <div class="actions">
            <button
              {...button}
              class="primary"
              disabled={!armed || !command.trim()}
              data-submit
              onClick={() => allow({ command }, "Run the edited command?")}
            >
              Run edited command
            </button>
            {!proposal && cancel}
          </div>
        </div>
      )}
      {!draft.form && (
        <>
          <div class="actions">
            {request.kind === "question" ? (
              <button
                {...button}
                class="primary"
                disabled={!armed || !answers?.every((given) => given.length > 0)}
                aria-keyshortcuts="a"
                data-submit
                onClick={() => allow({ answers }, "Send this answer?")}
              >
                Send answer
              </button>
            ) : (
              <button {...button} class="primary" aria-keyshortcuts="a" onClick={() => allow({}, "Allow it once?")}>
                Allow
              </button>
            )}
            <button {...button} aria-keyshortcuts="d" onClick={() => send({ decision: "deny" })}>
              Deny
            </button>
            <button {...button} class="plain" aria-keyshortcuts="r" onClick={() => open("reason")}>
              Give a reason
            </button>
            {holds("act") && request.command && !request.clipped && (
              <button {...button} class="plain" aria-keyshortcuts="e" onClick={() => open("command")}>
                Edit command
              </button>
            )}
            {request.blocking && (
              <button {...button} class="plain" aria-keyshortcuts="t" onClick={() => send({ decision: "release" })}>
                Release to terminal
              </button>
            )}
          </div>
          {holds("act") && (request.kind === "permission" || request.grants) && (
            <div class="wider" role="group" aria-label="Allow this, and more">
              <span class="quiet" aria-hidden>
                Allow, and
              </span>
              {request.kind === "permission" && (
                <button {...button} onClick={() => allow({ always: true }, "Allow it every time in this session?")}>
                  Always: this exact action, in this session
                </button>
              )}
              {request.grants?.map(({ id, label }) => (
                <button {...button} onClick={() => allow({ grant: id }, `Allow it, and grant “${label}”?`)}>
                  <Words text={label} />
                </button>
              ))}
            </div>
          )}
        </>
      )}
      {proposal && (
        <div class="confirm" role="group" aria-label="Confirm" onKeyDown={closeOnEscape}>
          <p role="alert">
            {request.danger ? "This request is flagged as dangerous." : "Part of this request is not shown."}{" "}
            <Words text={proposal.consequence} />
          </p>
          <div class="actions">
            {cancel}
            <button {...button} class="destructive" aria-keyshortcuts="y" onClick={() => send(proposal.answer)}>
              Allow anyway
            </button>
          </div>
        </div>
      )}
    </div>
  );
}
