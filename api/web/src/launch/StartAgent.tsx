import { signal } from "@preact/signals";
import { useCallback, useState } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { MachinePicker } from "../machines/MachinePicker";
import { Modal } from "../shell/Modal";
import { Select } from "../shell/Select";
import { may } from "../state/access";
import { openSession } from "../state/route";
import { sentence } from "../text/format";
import { Words } from "../text/Text";

const lastAgentKey = "deckd.agent";

const asking = signal(false);

/** The button of a free slot. */
export function StartAgent({ look }: { look: "slot" | "primary" }) {
  if (!may("startSession")) return null;
  return (
      <button type="button" class={look} aria-keyshortcuts="n" data-global onClick={() => (asking.value = true)}>
        Start an agent
      </button>
  );
}

/** It stands apart from the button, which another takes the place of when the first session arrives. */
export function StartDialog() {
  return asking.value ? <StartForm onClose={() => (asking.value = false)} /> : null;
}

function StartForm({ onClose }: { onClose: () => void }) {
  const [machine, setMachine] = useState("");
  const { data: options, failure } = useQuery(useCallback(() => call("launchOptions", { machine }), [machine]));
  const command = useCommand();
  const [form, setForm] = useState({ agent: localStorage.getItem(lastAgentKey), dir: "", title: "", worktree: false });
  const agent = options?.agents.find((one) => one === form.agent) ?? options?.agents[0] ?? "";
  const dir = options?.folders.find((one) => one === form.dir) ?? options?.folders[0] ?? "";
  const problem = failure ?? (options?.problem && sentence(options.problem));

  const onSubmit = () =>
    command.run(async (key) => {
      const { id } = await call("startSession", { body: { ...form, agent, dir }, key, machine, signal: noDeadline });
      localStorage.setItem(lastAgentKey, agent);
      onClose();
      openSession(id);
    });
  const submit = { label: command.running ? "Starting…" : "Start", onSubmit, disabled: !agent || !dir };
  const named = (values: string[] = []) => values.map((value) => [value, value] as const);

  return (
    <Modal title="Start an agent" onClose={onClose} command={command} submit={problem ? undefined : submit}>
      <MachinePicker value={machine} onChange={setMachine} />
      {problem ? (
        <p class="caution" role="alert">
          <Words text={problem} />
        </p>
      ) : (
        <>
          <Select
            label="Agent"
            value={agent}
            options={named(options?.agents)}
            onChange={(agent) => setForm({ ...form, agent })}
          />
          <Select
            label="Folder"
            value={dir}
            options={named(options?.folders)}
            onChange={(dir) => setForm({ ...form, dir })}
          />
          <p class="quiet">
            For a folder where no agent has run yet, use <code>deckctl new</code> there.
          </p>
          <label class="field">
            <span>Title (optional)</span>
            <input
              type="text"
              autocomplete="off"
              value={form.title}
              onInput={(event) => setForm({ ...form, title: event.currentTarget.value })}
            />
          </label>
          <label class="toggle">
            <input
              type="checkbox"
              checked={form.worktree}
              onChange={() => setForm({ ...form, worktree: !form.worktree })}
            />
            In a new worktree and branch
          </label>
        </>
      )}
    </Modal>
  );
}
