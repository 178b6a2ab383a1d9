import { useCallback, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Chat } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { useWarningCommand } from "../launch/Resume";
import { Modal } from "../shell/Modal";
import { Select } from "../shell/Select";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { workerOf } from "../state/machines";
import { say } from "../state/messages";
import { chatLink } from "../state/route";
import { patience } from "./conversation";

export const loadOptions = (machine: string) => call("chatOptions", { machine });

/** The agents and folders of a worker, or of this machine. */
export const useOptions = (worker: string) => useQuery(useCallback(() => loadOptions(worker), [worker]));

export const named = <T extends string>(values: T[] = []) => values.map((value) => [value, value] as const);

/** The stylesheet hides it during a turn, which spares redrawing every message. */
export function ForkButton({ id, block }: { id: string; block: string }) {
  const { running, run } = useWarningCommand();
  if (!may("forkChat", workerOf(sessions.peek().get(id)?.peek()))) return null;
  const fork = async (key: string) => {
    const made = await call("forkChat", { params: { id }, body: { block }, key, signal: patience() });
    location.hash = chatLink(made.id);
    say("Forked. This is the new chat.");
  };
  return (
    <button
      type="button"
      class="link fork"
      title="Copy the conversation through this exchange into a new chat"
      aria-disabled={running}
      onClick={() => run(fork)}
    >
      {running ? "Forking…" : "Fork"}
    </button>
  );
}

export function SwitchDialog({ session, onClose }: { session: Chat; onClose: () => void }) {
  const { data: options, failure } = useOptions(workerOf(session));
  const command = useCommand();
  const [form, setForm] = useState({ agent: "", text: "" });
  const others = options?.agents.filter((agent) => agent !== session.agent);
  const agent = form.agent || (others?.[0] ?? "");
  const onSubmit = () =>
    command.run(async (key) => {
      const body = { ...form, agent };
      const made = await call("switchChat", { params: { id: session.id }, body, key, signal: patience() });
      location.hash = chatLink(made.id);
    });
  const submit = { label: command.running ? "Switching…" : "Switch", onSubmit, disabled: !agent };
  return (
    <Modal
      title="Switch agent"
      onClose={onClose}
      command={{ ...command, failure: failure ?? command.failure }}
      submit={submit}
    >
      {others?.length === 0 ? (
        <p class="caution">deckd finds no other agent on its PATH. Install one, and check with deckctl doctor.</p>
      ) : (
        <>
          <Select
            label="Agent"
            value={agent}
            options={named(others)}
            onChange={(agent) => setForm({ ...form, agent })}
          />
          <label class="field">
            <span>What to do next (optional)</span>
            <textarea
              rows={3}
              value={form.text}
              onInput={(event) => setForm({ ...form, text: event.currentTarget.value })}
            />
          </label>
          <p>A new chat starts with a written handoff of this one, which goes to that agent’s provider.</p>
        </>
      )}
    </Modal>
  );
}
