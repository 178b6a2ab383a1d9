import type { Terminal } from "@xterm/xterm";

const keys: [label: string, sequence: string, name?: string][] = [
  ["Esc", "\x1b"],
  ["Tab", "\t"],
  ["⇧Tab", "\x1b[Z", "Shift+Tab"],
  ["Ctrl-C", "\x03"],
  ["Enter", "\r"],
  ["←", "\x1b[D", "Left"],
  ["↓", "\x1b[B", "Down"],
  ["↑", "\x1b[A", "Up"],
  ["→", "\x1b[C", "Right"],
];

/** The keys that a phone's keyboard lacks. */
export function Keys({ terminal }: { terminal: Terminal }) {
  const press = (sequence: string) =>
    terminal.input(terminal.modes.applicationCursorKeysMode ? sequence.replace(/\[(?=[A-D])/, "O") : sequence);
  return (
    // The focus stays in the terminal, so the keyboard stays open.
    <div class="keys" role="group" aria-label="Keys" onMouseDown={(event) => event.preventDefault()}>
      {keys.map(([label, sequence, name]) => (
        <button key={label} type="button" aria-label={name} onClick={() => press(sequence)}>
          {label}
        </button>
      ))}
    </div>
  );
}
