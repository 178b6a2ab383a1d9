import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import type { Orchestrator as Standing } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { named, useOptions } from "../chat/branch";
import { useWarningCommand } from "../launch/Resume";
import { Field } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { Select } from "../shell/Select";
import { may } from "../state/access";
import { chatLink } from "../state/route";
import { topics } from "../state/topics";
import { sentence } from "../text/format";
import { Words } from "../text/Text";
import { closeDialog, openDialog } from "./dialog";

/** It outlives the view, as the scheduler's does. */
const standing = signal<Standing | undefined>(undefined);
const load = async () => void (standing.value = await call("getOrchestrator"));

export function Orchestrator() {
  useQuery(load, topics.tasks.value);
  const command = useWarningCommand();
  if (!standing.value) return null;
  const { running, session, agent, model, holding } = standing.value;
  const stop = () => command.run(() => call("stopOrchestrator", { signal: noDeadline }));
  return (
    <section aria-label="Orchestrator">
      <div class="grow">
        <p class={running ? "done" : "idle"}>
          <span class="state">Orchestrator {running ? "on" : "off"}</span>{" "}
          {running && <Words text={[agent, model].filter(Boolean).join(":")} />}
        </p>
        <p class={running && holding ? "caution" : "hint"}>
          {running && holding ? <Words text={sentence(holding)} /> : "It triages tasks and splits portfolios."}
        </p>
      </div>
      <div class="actions">
        {running && session && (
          <a class="button" href={chatLink(session)}>
            Open its chat
          </a>
        )}
        {running && may("stopOrchestrator") && (
          <button type="button" aria-disabled={command.running} onClick={stop}>
            Stop
          </button>
        )}
        {!running && may("startOrchestrator") && (
          <button type="button" aria-haspopup="dialog" onClick={() => openDialog(<StartDialog />)}>
            Start
          </button>
        )}
      </div>
    </section>
  );
}

function StartDialog() {
  const agents = useOptions("").data?.agents;
  const [body, setBody] = useState({ agent: "", model: "", effort: "" });
  const command = useCommand();
  const bind = (name: keyof typeof body) => ({
    value: body[name],
    onChange: (value: string) => setBody({ ...body, [name]: value }),
  });
  const onSubmit = () =>
    command.run((key) => call("startOrchestrator", { body, key, signal: noDeadline }).then(closeDialog));
  const submit = { label: command.running ? "Starting…" : "Start", onSubmit };
  return (
    <Modal title="Start the orchestrator" onClose={closeDialog} command={command} submit={submit}>
      <p>One agent hears of proposed, blocked and failed tasks before you do. Tasks also run without it.</p>
      <Select label="Agent" options={[["", "Default"], ...named(agents)]} {...bind("agent")} />
      <div class="pairs">
        <Field label="Model" code placeholder="Default" {...bind("model")} />
        <Field label="Effort" code placeholder="Default" {...bind("effort")} />
      </div>
    </Modal>
  );
}
