import { useState } from "preact/hooks";
import { call, explain, noDeadline, Refusal } from "../api/client";
import { useCommand } from "../api/useCommand";
import { Modal } from "../shell/Modal";
import { may } from "../state/access";
import { warn } from "../state/messages";
import { Words } from "../text/Text";

const restart = (force: boolean) => call("restart", { body: { force }, signal: noDeadline });

export function RestartButton({ compact }: { compact?: boolean }) {
  const command = useCommand();
  const [atStake, setAtStake] = useState("");
  if (!may("restart")) return null;
  const ask = () =>
    restart(false).catch((failure: unknown) =>
      (failure instanceof Refusal && failure.code === "conflict" ? setAtStake : warn)(explain(failure)),
    );
  return (
    <>
      <button
        type="button"
        class={compact ? "icon" : ""}
        aria-label="Restart deckd"
        title={compact ? "Restart deckd" : undefined}
        aria-disabled={command.running}
        onClick={() => command.run(ask)}
      >
        {compact ? (
          <svg viewBox="0 0 16 16" aria-hidden>
            <path d="M13.6 9.5a5.8 5.8 0 1 1-.7-4.6M13.5 1v4.2H9.3" fill="none" stroke="currentColor" stroke-width="1.5" />
          </svg>
        ) : (
          "Restart deckd"
        )}
      </button>
      {atStake && <Insist atStake={atStake} onClose={() => setAtStake("")} />}
    </>
  );
}

function Insist({ atStake, onClose }: { atStake: string; onClose: () => void }) {
  const command = useCommand();
  const onSubmit = () => command.run(() => restart(true).then(onClose));
  return (
    <Modal
      title="Restart deckd now?"
      onClose={onClose}
      command={command}
      submit={{ label: "Restart anyway", onSubmit, destructive: true }}
    >
      <p>
        <Words text={atStake} /> Agents in terminals go on.
      </p>
    </Modal>
  );
}
