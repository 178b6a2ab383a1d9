import { useState } from "preact/hooks";
import type { Answer, Option, Request } from "../api/schema.gen";
import { holds } from "../state/access";
import { Words } from "../text/Text";
import { answer } from "./answer";
import { DialogOptions } from "./DialogOptions";
import type { Draft, Entry } from "./entries";
import { CommandForm, Confirm, type Guard, ReasonForm } from "./forms";
import { answersOf } from "./Questions";

interface Props {
  entry: Entry;
  request: Request;
  /** The detail has been on show long enough to be noticed. */
  armed: boolean;
  steady: boolean;
  worker: string;
}

type Allow = (extras: Omit<Answer, "decision">, question: string) => void;

/** Every way to answer a request that the caller's scope permits. */
export function Actions({ entry, request, armed, steady, worker }: Props) {
  const [proposal, setProposal] = useState<{ answer: Answer; question: string }>();
  const draft = entry.draft.value;
  const guard: Guard = { type: "button", disabled: !armed, "aria-disabled": !steady || entry.sending.value };

  const send = (body: Answer) => {
    setProposal(undefined);
    answer(entry, body);
  };
  const allow: Allow = (extras, question) => {
    const body: Answer = { decision: "allow", ...extras };
    if (request.danger || request.clipped) setProposal({ answer: body, question });
    else send(body);
  };
  const edit = (change: Partial<Draft>) => {
    setProposal(undefined);
    entry.edit(change);
  };
  const closeForm = () => edit({ form: undefined });

  const dialog = request.kind === "dialog";
  const choose = ({ label, means }: Option) => {
    if (means === "deny") send({ decision: "allow", answers: [[label]] });
    else allow({ answers: [[label]] }, `Choose “${label}”?`);
  };
  const answers = request.questions && answersOf(request.questions, draft);
  const command = draft.command ?? request.command ?? "";

  return (
    <div class="answering">
      {draft.form === "reason" && (
        <ReasonForm
          guard={guard}
          value={draft.reason}
          onInput={(reason) => edit({ reason })}
          onSubmit={() => send({ decision: "deny", reason: draft.reason.trim() || undefined })}
          onCancel={closeForm}
        />
      )}
      {draft.form === "command" && (
        <CommandForm
          guard={guard}
          value={command}
          onInput={(command) => edit({ command })}
          onSubmit={() => allow({ command }, "Run the edited command?")}
          onCancel={closeForm}
        />
      )}
      {dialog && (
        <DialogOptions options={request.questions?.[0]?.options ?? []} worker={worker} guard={guard} onChoose={choose} />
      )}
      {!draft.form && !dialog && (
        <div class="actions">
          {request.kind === "question" ? (
            <button
              {...guard}
              class="primary"
              disabled={!armed || !answers?.every((given) => given.length > 0)}
              aria-keyshortcuts="a"
              data-submit
              onClick={() => allow({ answers }, "Send this answer?")}
            >
              Send answer
            </button>
          ) : (
            <button {...guard} class="primary" aria-keyshortcuts="a" onClick={() => allow({}, "Allow it once?")}>
              Allow
            </button>
          )}
          <button {...guard} aria-keyshortcuts="d" onClick={() => send({ decision: "deny" })}>
            Deny
          </button>
          <button {...guard} class="plain" aria-keyshortcuts="r" onClick={() => edit({ form: "reason" })}>
            Give a reason
          </button>
          {holds("act", worker) && request.editable && !request.clipped && (
            <button {...guard} class="plain" aria-keyshortcuts="e" onClick={() => edit({ form: "command" })}>
              Edit command
            </button>
          )}
          {request.blocking && (
            <button {...guard} class="plain" aria-keyshortcuts="t" onClick={() => send({ decision: "release" })}>
              Release to terminal
            </button>
          )}
        </div>
      )}
      {!draft.form && holds("act", worker) && <Wider request={request} guard={guard} allow={allow} />}
      {proposal && (
        <Confirm
          guard={guard}
          question={`${request.danger ? "This is flagged as dangerous." : "Part of this is not shown."} ${proposal.question}`}
          onSubmit={() => send(proposal.answer)}
          onCancel={() => setProposal(undefined)}
        />
      )}
    </div>
  );
}

/** Choices that reach beyond this one request. They have no shortcut. */
function Wider({ request: { kind, grants }, guard, allow }: { request: Request; guard: Guard; allow: Allow }) {
  if (kind !== "permission" && !grants) return null;
  return (
    <div class="wider" role="group" aria-label="Allow this and more">
      {kind === "permission" && (
        <button {...guard} onClick={() => allow({ always: true }, "Allow it every time in this session?")}>
          Always allow this exact action in this session
        </button>
      )}
      {grants?.map(({ id, label }) => (
        <button {...guard} onClick={() => allow({ grant: id }, `Allow it, and grant “${label}”?`)}>
          <Words text={label} />
        </button>
      ))}
    </div>
  );
}
