import { CopyButton } from "../admit/Secret";
import type { ToolCard } from "../api/schema.gen";
import { Clamp } from "../text/Clamp";
import { Diff, linesOf } from "../text/Diff";
import { Exact, Words } from "../text/Text";

interface Props {
  tool: ToolCard;
  running: boolean;
}

const smallEditLines = 24;

export const isSmallEdit = ({ diff, result }: ToolCard) =>
  diff !== undefined && result === "succeeded" && linesOf(diff).length <= smallEditLines;

const outcomes = {
  succeeded: { tone: "done", words: "Succeeded", shown: false },
  failed: { tone: "error", words: "Failed", shown: true },
  not_run: { tone: "idle", words: "Not run", shown: true },
  running: { tone: "working", words: "Running", shown: false },
  unknown: { tone: "idle", words: "No result", shown: true },
};

export function ToolLine({ tool: { name, summary, diff, result }, running }: Props) {
  const { tone, words, shown } = outcomes[result ?? (running ? "running" : "unknown")];
  const count = (mark: string) => linesOf(diff ?? "").filter((line) => line.startsWith(mark)).length;
  return (
    <>
      <span class={`pip ${tone}`} />
      <strong>
        <Words text={name} />
      </strong>{" "}
      {summary && <Exact text={summary} />}{" "}
      {diff && (
        <span class="tally">
          <span class="done state">+{count("+")}</span> <span class="error state">−{count("-")}</span>
        </span>
      )}{" "}
      <span class={shown ? `state ${tone}` : "spoken"}>{words}</span>
    </>
  );
}

export function ToolDetail({ tool: { command, diff, input, output, clipped }, running }: Props) {
  return (
    <>
      {command && (
        <div class="copyable">
          <pre class="command">
            <Exact text={command} />
          </pre>
          <CopyButton text={command} label="Copy the command" />
        </div>
      )}
      {diff && <Diff text={diff} />}
      {input && <Excerpt text={input} name="input" />}
      {output ? <Excerpt text={output} name="output" /> : !diff && <p>{running ? "Running…" : "No output."}</p>}
      {clipped && <p>Part of this is left out. The agent’s own transcript has it all.</p>}
    </>
  );
}

function Excerpt({ text, name }: { text: string; name: string }) {
  return (
    <div class="copyable">
      <Clamp whole={`the whole ${name}`}>
        <pre>
          <Exact text={text} />
        </pre>
      </Clamp>
      <CopyButton text={text} label={`Copy the ${name}`} />
    </div>
  );
}
