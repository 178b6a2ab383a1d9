import { call } from "../api/client";
import type { Operations, Recommendation } from "../api/schema.gen";
import { Panel } from "../shell/Panel";
import { Select } from "../shell/Select";
import { choose, chosenOf, evalLink } from "../state/route";
import { Words } from "../text/Text";
import { categories } from "./describe";
import { EpisodeList } from "./Episodes";
import { Filters } from "./Filters";
import { Plot } from "./Plot";
import { chosenScope, isNarrowed, useEpisodes } from "./scope";
import { ScoreTable } from "./ScoreTable";
import { Nothing, Waiting } from "./Waiting";

const groupings = [
  "agent,model",
  "agent",
  "model",
  "category",
  "agent,category",
  "model,category",
  "agent,model,category",
] as const;

const latestShown = 5;

// One load for all, so that they always cover the same episodes.
async function read({ by, ...scope }: Operations["recommend"]["params"] & { by: string }, signal: AbortSignal) {
  const [card, advice, episodes] = await Promise.all([
    call("getScorecard", { params: { ...scope, by }, signal }),
    call("recommend", { params: scope, signal }),
    call("listEpisodes", { params: { ...scope, limit: latestShown }, signal }),
  ]);
  return { card, advice, episodes, by };
}

export function Scorecard() {
  const scope = chosenScope();
  const by = chosenOf("by", groupings);
  const query = useEpisodes(read, { ...scope, by });
  const shown = query.failure ? query.data : query.latest;
  return (
    <>
      <Filters>
        <Select
          label="Group by"
          value={by}
          options={groupings.map((parts) => [parts, parts.replaceAll(",", ", ")] as const)}
          onChange={(to) => choose("by", to)}
        />
      </Filters>
      <Waiting for={query} />
      {shown && (
        <div class="eval-stack" aria-busy={!query.data}>
          {shown.card.rows.length > 0 ? (
            <>
              <Advice advice={shown.advice} />
              <Plot rows={shown.card.rows} by={shown.by} />
              <ScoreTable card={shown.card} by={shown.by} />
            </>
          ) : (
            <NothingToCompare narrowed={isNarrowed(scope)} />
          )}
          {shown.episodes.length > 0 && (
            <Panel title="Latest episodes">
              <EpisodeList episodes={shown.episodes} />
              <a href={evalLink("episodes", scope)}>All episodes</a>
            </Panel>
          )}
        </div>
      )}
    </>
  );
}

function NothingToCompare({ narrowed }: { narrowed: boolean }) {
  return (
    <Nothing title={narrowed ? "No closed episode matches" : "Nothing to compare yet"}>
      <p class="quiet">
        Work with Claude Code, Codex or opencode on this machine. An episode counts once its session ends or rests for
        15 minutes, unless it is declined.
      </p>
      {narrowed && <a href={evalLink()}>Clear the filters</a>}
    </Nothing>
  );
}

function Advice({ advice: { enough, agent, model, category, reason } }: { advice: Recommendation }) {
  const choice = [agent, model].filter(Boolean).join(" with ");
  return (
    <section class={`card advice ${enough ? "done" : "idle"}`} aria-label="Recommendation">
      <h2>
        <Words
          text={enough ? `Use ${choice}${category ? ` for ${categories[category]}` : ""}` : "No recommendation yet"}
        />
      </h2>
      <p>
        <Words text={reason} />
      </p>
      {!enough && <p class="quiet">More work adds data, and so does your thumb on an episode that has no score.</p>}
    </section>
  );
}
