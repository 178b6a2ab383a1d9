import type { EpisodeDetail, Judgment } from "../api/schema.gen";
import { Panel } from "../shell/Panel";
import { formatDollars, formatSoon } from "../text/format";
import { Exact, Words } from "../text/Text";
import { categories, formatBanded } from "./describe";
import { Citations } from "./Turns";

const sideOf = (weight: number) =>
  weight > 0 ? ["done", "For"] : weight < 0 ? ["error", "Against"] : ["idle", "Note"];

export function Clues({ episode }: { episode: EpisodeDetail }) {
  return (
    <Panel title="Evidence">
      {episode.evidence.length === 0 && <p class="quiet">Nothing in its record speaks for or against it.</p>}
      <ul class="findings">
        {episode.evidence.map(({ weight, text, turns }) => {
          const [tone, side] = sideOf(weight);
          return (
            <li class={tone}>
              <span class="state">{side}</span>
              <p>
                <Quoting text={text} /> <Citations turns={turns} episode={episode} />
              </p>
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}

/** A clue has its commands between backticks. */
function Quoting({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? <Exact text={part} /> : <Words text={part} />))}</>;
}

export function Judgments({ episode }: { episode: EpisodeDetail }) {
  const [latest, ...earlier] = episode.judgments.toReversed();
  if (!latest) return null;
  return (
    <Panel title="The judge’s checks">
      {episode.judge_score === null && <p class="caution">The episode has changed since, so this no longer counts.</p>}
      <Verdict judgment={latest} episode={episode} />
      {earlier.length > 0 && (
        <details class="earlier-verdicts">
          <summary>Earlier verdicts ({earlier.length})</summary>
          {earlier.map((judgment) => (
            <Verdict key={judgment.at} judgment={judgment} episode={episode} />
          ))}
        </details>
      )}
    </Panel>
  );
}

const answers: Record<string, [string, string] | undefined> = {
  yes: ["done", "Yes"],
  partly: ["waiting", "Partly"],
  no: ["error", "No"],
};

function Verdict({ judgment, episode }: { judgment: Judgment; episode: EpisodeDetail }) {
  const { score, judge, category, rubric_version, turns, condensed, cost_usd, at, summary, checks } = judgment;
  const about = [
    `${formatBanded(score)} by ${judge}`,
    `${categories[category]} rubric ${rubric_version}`,
    formatSoon(at),
    cost_usd !== null && formatDollars(cost_usd),
    turns < episode.turns && `it saw ${turns} of the ${episode.turns} turns`,
    condensed && "it saw the middle in short",
  ];
  return (
    <div class="verdict">
      <p class="hint">
        <Words text={about.filter(Boolean).join(" · ")} />
      </p>
      <p>
        <Words text={summary} />
      </p>
      <ul class="findings">
        {checks.map(({ id, question, answer, reason, turns }) => {
          const [tone, word] = answers[answer] ?? ["idle", "n/a"];
          return (
            <li key={id} class={tone}>
              <span class="state">{word}</span>
              <div>
                <p>
                  <Words text={question || id} />
                </p>
                <p class="quiet">
                  <Words text={reason} /> <Citations turns={turns} episode={episode} />
                </p>
              </div>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
