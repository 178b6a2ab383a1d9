import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Block, EpisodeDetail, Exchange, TurnEnding } from "../api/schema.gen";
import { ToolDetail, ToolLine } from "../chat/ToolCard";
import { Panel } from "../shell/Panel";
import { choices, choose, chosen } from "../state/route";
import { Clamp } from "../text/Clamp";
import { formatSoon, plural } from "../text/format";
import { Markdown } from "../text/Markdown";
import { Words } from "../text/Text";

function showTurn(n: string | null) {
  const turn = n ? document.getElementById(`turn-${n}`) : null;
  turn?.focus({ preventScroll: true });
  turn?.scrollIntoView({ block: "start" });
}

export function Citations({ turns = [], episode }: { turns?: number[]; episode: EpisodeDetail }) {
  const follow = (n: string) => {
    choose("turn", n);
    showTurn(n);
  };
  return (
    <>
      {turns.map((n) =>
        episode.exchanges.some((turn) => turn.n === n) ? (
          <button type="button" class="link citation" onClick={() => follow(String(n))}>
            turn {n}
          </button>
        ) : (
          <span class="quiet citation">turn {n}</span>
        ),
      )}
    </>
  );
}

export function Turns({ episode: { exchanges } }: { episode: EpisodeDetail }) {
  useEffect(() => showTurn(choices.peek().get("turn")), []);
  return (
    <Panel title="Turns">
      {exchanges.length === 0 && <p class="quiet">No record of them is left.</p>}
      <ol class="turns">
        {exchanges.map((turn) => (
          <Turn key={turn.n} turn={turn} cited={chosen("turn") === String(turn.n)} />
        ))}
      </ol>
    </Panel>
  );
}

const endings = {
  reply: "",
  stopped: "stopped",
  error: "ended by an error",
  unfinished: "unfinished",
} satisfies Record<TurnEnding, string>;

function Turn({ turn: { n, prompt, automatic, blocks, ending, at }, cited }: { turn: Exchange; cited: boolean }) {
  // What follows the last call stays in view.
  const steps = blocks.slice(0, blocks.findLastIndex(({ kind }) => kind === "tool") + 1);
  const calls = steps.filter(({ tool }) => tool);
  const failed = calls.filter(({ tool }) => tool?.result === "failed").length;
  return (
    <li id={`turn-${n}`} aria-current={cited} tabIndex={-1} data-item>
      <h3>
        Turn {n} <span class="quiet">{formatSoon(at)}</span> {automatic && <span class="tag">automatic</span>}{" "}
        {endings[ending] && <span class="tag">{endings[ending]}</span>}
      </h3>
      <Prompt text={prompt} />
      {calls.length > 0 && (
        <Fold line={`${plural(calls.length, "call")}${failed ? `, ${failed} failed` : ""}`} unfolded={cited}>
          <Steps blocks={steps} />
        </Fold>
      )}
      <Steps blocks={blocks.slice(steps.length)} />
    </li>
  );
}

function Prompt({ text }: { text: string }) {
  return (
    <div class="entry user">
      <Clamp whole="the whole prompt">
        <p class="prompt" dir="auto">
          <Words text={text} />
        </p>
      </Clamp>
    </div>
  );
}

function Steps({ blocks }: { blocks: Block[] }) {
  return (
    <>
      {blocks.map((block, i) => (
        <Step key={i} block={block} />
      ))}
    </>
  );
}

function Step({ block: { kind, text, tool } }: { block: Block }) {
  if (tool)
    return (
      <Fold line={<ToolLine tool={tool} running={false} />}>
        <ToolDetail tool={tool} running={false} />
      </Fold>
    );
  if (!text || kind === "thinking") return null;
  if (kind === "user") return <Prompt text={text} />;
  if (kind === "reply")
    return (
      <Clamp whole="the whole reply">
        <Markdown text={text} />
      </Clamp>
    );
  return (
    <p class={kind === "error" ? "failure" : "quiet"}>
      <Words text={text} />
    </p>
  );
}

interface FoldProps {
  line: ComponentChildren;
  /** Until the reader chooses. */
  unfolded?: boolean;
  children: ComponentChildren;
}

function Fold({ line, unfolded = false, children }: FoldProps) {
  const [open = unfolded, setOpen] = useState<boolean>();
  return (
    <>
      <button type="button" class="fold" aria-expanded={open} onClick={() => setOpen(!open)}>
        {line}
      </button>
      {open && <div class="unfolded">{children}</div>}
    </>
  );
}
