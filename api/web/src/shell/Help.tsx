import { useRef } from "preact/hooks";

const keys: [string[], string][] = [
  [["j", "k"], "Select the next or previous item"],
  [["a"], "Allow, or send the answer"],
  [["y"], "Confirm allowing a dangerous request"],
  [["d"], "Deny"],
  [["r"], "Deny with a reason, reply to a finished turn, or resume a task"],
  [["c"], "Write to the open session or chat, or send comments"],
  [["x"], "Stop the chat’s turn"],
  [["`"], "Type into its terminal; Ctrl+] stops"],
  [["f"], "Go to its terminal"],
  [["v"], "View its changes"],
  [["n"], "Start an agent, or add a task"],
  [["J", "K"], "Move the selected session later or earlier"],
  [["e"], "Edit the command; Ctrl+Enter runs it"],
  [["t"], "Release a held request to the terminal"],
  [["s"], "Mark seen"],
  [["m"], "Show all of a long text"],
  [["o", "Enter"], "Open the session"],
  [["/"], "Filter sessions, or search history"],
  [["b", "w", "i", "u", "g", "h"], "Go to the board, tasks, a new chat, usage, evaluation or history"],
  [["Esc"], "Cancel, or leave a session or conversation"],
  [["?"], "Show this list"],
];

export function Help() {
  const dialog = useRef<HTMLDialogElement>(null);
  return (
    <>
      <button
        type="button"
        class="icon help"
        aria-label="Keyboard shortcuts"
        aria-keyshortcuts="?"
        data-global
        onClick={() => dialog.current?.showModal()}
      >
        ?
      </button>
      <dialog ref={dialog} aria-labelledby="help-title">
        <h2 id="help-title">Keyboard shortcuts</h2>
        <dl class="facts">
          {keys.map(([pressed, effect]) => (
            <div>
              <dt>
                {pressed.map((key) => (
                  <kbd>{key}</kbd>
                ))}
              </dt>
              <dd>{effect}</dd>
            </div>
          ))}
        </dl>
        <p class="quiet">Keys act on the selected item only. When it leaves, nothing is selected.</p>
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </dialog>
    </>
  );
}
