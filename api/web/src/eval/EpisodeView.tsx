import { call } from "../api/client";
import type { EpisodeDetail } from "../api/schema.gen";
import { Facts } from "../shell/Facts";
import { Failure } from "../shell/Failure";
import { Panel } from "../shell/Panel";
import { sessions } from "../state/board";
import { conversationLink, evalLink, homeLink, taskLink } from "../state/route";
import { formatDollars, formatMoment, plural, sentence } from "../text/format";
import { Exact, Words } from "../text/Text";
import { Scanning } from "../usage/Scanning";
import { Controls } from "./Controls";
import { boundaries, categories, formatSeconds, groundsOf, titleOf } from "./describe";
import { wayBack } from "./Episodes";
import { Clues, Judgments } from "./Grounds";
import { useEpisodes } from "./scope";
import { Score } from "./Score";
import { Turns } from "./Turns";

const read = (id: string, signal: AbortSignal) => call("getEpisode", { params: { id }, signal });

export function EpisodeView({ id }: { id: string }) {
  const { data: episode, failure, reload } = useEpisodes(read, id);
  return (
    <>
      <a class="back" href={wayBack.value ?? evalLink("episodes")} aria-keyshortcuts="Escape" data-global>
        ← Evaluation
      </a>
      {!episode && <h1>{failure ? <Words text={failure} /> : "Episode"}</h1>}
      {!episode && !failure && <Scanning />}
      {episode && (
        <>
          <Head episode={episode} />
          <Failure text={failure} />
          <Controls episode={episode} onChange={reload} />
          <div class="columns episode">
            <div class="wide">
              <Clues episode={episode} />
              <Judgments episode={episode} />
              <Turns episode={episode} />
            </div>
            <div class="side">
              <About episode={episode} />
            </div>
          </div>
        </>
      )}
    </>
  );
}

function Head({ episode }: { episode: EpisodeDetail }) {
  const { score, declined, parked, note } = episode;
  return (
    <div class="episode-head">
      <Score of={episode} />
      <div>
        <h1>
          <Words text={titleOf(episode)} />
        </h1>
        <p class="quiet" role="status">
          <Words text={groundsOf(episode)} />
          {declined && score !== null && <Words text={`. Declined. ${declined}`} />}
        </p>
        {note && (
          <p>
            <Words text={note} />
          </p>
        )}
      </div>
      {parked && (
        <p class="caution">
          The judge has set it aside. <Words text={sentence(parked.replace(/\.$/, ""))} />
        </p>
      )}
    </div>
  );
}

function About({ episode }: { episode: EpisodeDetail }) {
  const { session, task, project, cost_usd } = episode;
  const live = sessions.value.get(session)?.peek();
  return (
    <Panel title="Facts">
      <Facts
        rows={{
          Category: `${categories[episode.category]}${episode.tagged ? ", chosen by you" : ""}`,
          Agent: episode.agent,
          Model: episode.model,
          ...(episode.relayed && { Machine: episode.machine }),
          Project: project && <Exact text={project} />,
          ...(task ? { Task: <a href={taskLink(episode.relayed ? `${task}@${episode.machine}` : task)}>#{task}</a> } : {}),
          Work: `${plural(episode.turns, "turn")} and ${plural(episode.calls, "call")} in ${formatSeconds(episode.seconds)}`,
          Cost: cost_usd !== null && formatDollars(cost_usd),
          Started: formatMoment(episode.started_at),
          Ended: boundaries[episode.boundary],
          Id: <Exact text={episode.id} />,
        }}
      />
      <a href={live ? homeLink(live) : conversationLink(session)}>Open its {live ? "session" : "conversation"}</a>
      <a href={evalLink("episodes", { session })}>See all episodes of that session</a>
    </Panel>
  );
}
