import { effect, signal } from "@preact/signals";
import { call, noDeadline } from "../api/client";
import type { Band, Episode, EpisodeDetail, Operations } from "../api/schema.gen";
import { token } from "../api/token";
import { useCommand } from "../api/useCommand";
import { download } from "../shell/download";
import { Failure } from "../shell/Failure";
import { Pages } from "../shell/Pages";
import { may } from "../state/access";
import { say } from "../state/messages";
import { choose, chosen, episodeLink, evalLink } from "../state/route";
import { Age } from "../text/Age";
import { formatDollars, plural, projectName } from "../text/format";
import { Words } from "../text/Text";
import { categories, titleOf } from "./describe";
import { Filter, Filters, narrow } from "./Filters";
import { chosenScope, isNarrowed, useEpisodes } from "./scope";
import { Score } from "./Score";
import { Nothing, Waiting } from "./Waiting";

type Params = Operations["listEpisodes"]["params"];

const pageSize = 50;
const exportPage = 1000;
const bands = { success: "success", partial: "partial", fail: "fail" } satisfies Record<Band, string>;

/** The address of the list through which an episode was opened. */
export const wayBack = signal<string | undefined>(undefined);

/** The page that was last shown, so that the way back finds its row at once. */
const lastPage = signal<{ key: string; episodes: Episode[] } | undefined>(undefined);

effect(() => {
  if (!token.value) lastPage.value = undefined;
});

async function read(params: Params, signal: AbortSignal) {
  // One more says whether an older page follows.
  const episodes = await call("listEpisodes", { params: { ...params, limit: pageSize + 1 }, signal });
  lastPage.value = { key: JSON.stringify(params), episodes };
  return episodes;
}

export function Episodes() {
  const filter = {
    ...chosenScope(),
    band: (chosen("band") || undefined) as Band | undefined,
    session: chosen("session") || undefined,
    task: chosen("task").replace(/^(\d+)@(.+)$/s, "$2/$1") || undefined,
  };
  const trail = chosen("pages").split(",").filter(Boolean);
  const params = { ...filter, before: trail.at(-1) };
  const query = useEpisodes(read, params);
  const kept = lastPage.peek();
  const episodes = query.failure
    ? query.data
    : (query.latest ?? (kept?.key === JSON.stringify(params) ? kept.episodes : undefined));
  const turnTo = (pages: string[]) => {
    choose("pages", pages.join());
    scrollTo(0, 0);
  };
  return (
    <>
      <Filters>
        <Filter label="Band" name="band" names={bands} />
      </Filters>
      <Commands filter={filter} />
      <Waiting for={{ ...query, latest: episodes }} />
      {episodes?.length === 0 && <NoEpisodes narrowed={isNarrowed(params)} />}
      {episodes && episodes.length > 0 && (
        <section class="card" aria-label="Episodes" aria-busy={!query.data}>
          <EpisodeList episodes={episodes.slice(0, pageSize)} />
          <Pages
            trail={trail}
            next={query.data && episodes.length > pageSize ? episodes[pageSize - 1]?.id : undefined}
            onChange={turnTo}
          />
        </section>
      )}
    </>
  );
}

function NoEpisodes({ narrowed }: { narrowed: boolean }) {
  return (
    <Nothing title={narrowed ? "No episode matches" : "No episodes yet"}>
      {narrowed ? (
        <a href={evalLink("episodes")}>Clear the filters</a>
      ) : (
        <p class="quiet">
          Work with Claude Code, Codex or opencode on this machine, and deckd reads them from the agent’s own record.
        </p>
      )}
    </Nothing>
  );
}

async function exportAll(filter: Params) {
  const all: EpisodeDetail[] = [];
  for (let more = true; more;) {
    const params = { ...filter, before: all.at(-1)?.id, limit: exportPage };
    const page = await call("exportEpisodes", { params, signal: noDeadline });
    all.push(...page);
    more = page.length === exportPage;
  }
  download(new Blob([JSON.stringify(all)], { type: "application/json" }), "episodes", "json");
}

async function reclassify(key: string) {
  const { episodes, changed } = await call("reclassify", { key, signal: noDeadline });
  say(`Read ${plural(episodes, "episode")} again; ${changed} changed.`);
}

function Commands({ filter }: { filter: Params }) {
  const [exporting, reading] = [useCommand(), useCommand()];
  return (
    <div class="eval-commands">
      <div class="actions">
        {(["session", "task"] as const).map(
          (name) =>
            filter[name] && (
              <p key={name}>
                Only {name} <Words text={filter[name]} />.{" "}
                <button type="button" class="link" onClick={() => narrow(name, "")}>
                  Show every {name}
                </button>
              </p>
            ),
        )}
        <button type="button" aria-disabled={exporting.running} onClick={() => exporting.run(() => exportAll(filter))}>
          {exporting.running ? "Exporting…" : "Export JSON"}
        </button>
        {may("reclassify") && (
          <button
            type="button"
            title="Reads every episode again. Your labels and categories stay."
            aria-disabled={reading.running}
            onClick={() => reading.run(reclassify)}
          >
            {reading.running ? "Reading…" : "Reclassify all"}
          </button>
        )}
      </div>
      <Failure text={exporting.failure || reading.failure} />
    </div>
  );
}

export function EpisodeList({ episodes }: { episodes: Episode[] }) {
  return (
    <ul class="episodes" onClick={() => (wayBack.value = location.hash)}>
      {episodes.map((episode) => (
        <Row key={episode.id} episode={episode} />
      ))}
    </ul>
  );
}

function Row({ episode }: { episode: Episode }) {
  const { id, category, agent, model, project, turns, cost_usd, label, declined, boundary } = episode;
  const about = [categories[category], agent, model, projectName(project), plural(turns, "turn")];
  if (episode.relayed) about.unshift(episode.machine ?? "");
  if (cost_usd !== null) about.push(formatDollars(cost_usd));
  return (
    <li>
      <a href={episodeLink(id)} data-item>
        <Score of={episode} />
        <strong>
          <Words text={titleOf(episode)} />
        </strong>
        <Age at={episode.ended_at} />
        <p class="quiet">
          {label && <span class="tag">thumbs {label}</span>}
          {declined && <span class="tag">declined</span>}
          {boundary === "open" && <span class="tag">open</span>}
          <Words text={declined || about.filter(Boolean).join(" · ")} />
        </p>
      </a>
    </li>
  );
}
