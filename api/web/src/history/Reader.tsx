import { useCallback, useEffect, useRef } from "preact/hooks";
import { call } from "../api/client";
import type { ConversationPage, Entry } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Resume } from "../launch/Resume";
import { Facts } from "../shell/Facts";
import { sessions } from "../state/board";
import {
  changesLink,
  chatLink,
  choices,
  choose,
  chosen,
  conversationLink,
  evalLink,
  historyLink,
  sessionLink,
} from "../state/route";
import { Clamp } from "../text/Clamp";
import { formatCount, formatDollars, formatMoment, formatWhole } from "../text/format";
import { Markdown } from "../text/Markdown";
import { Exact, Words } from "../text/Text";
import { Cost, Unpriced } from "../usage/Cost";
import { Scanning } from "../usage/Scanning";
import { tokensOf } from "../usage/series";
import { highlight } from "./marks";
import { lastSearch } from "./search";

const pageSize = 100;

const chosenNumber = (name: string) => (/^\d{1,9}$/.test(chosen(name)) ? Number(chosen(name)) : undefined);

export function Reader({ id }: { id: string }) {
  const found = chosenNumber("entry");
  const from = chosenNumber("from") ?? (found ?? 0) - ((found ?? 0) % pageSize);
  const load = useCallback(
    async (_: unknown, signal: AbortSignal) => {
      const read = (offset: number) => call("readConversation", { params: { id, offset, limit: pageSize }, signal });
      const page = await read(from);
      // Huge entries can end a page before the one that was found.
      return found !== undefined && found >= from + page.page.length ? read(found) : page;
    },
    [id, from, found],
  );
  const live = sessions.value.get(id)?.value;
  const { data, failure } = useQuery(load, live && [live.state, live.tool_summary, live.cost_usd].join());

  return (
    <>
      <a class="back" href={lastSearch.value?.link ?? historyLink} aria-keyshortcuts="Escape" data-global>
        ← History
      </a>
      <div class="view-head">
        <h1>
          <Words text={data ? data.title || data.id : (failure ?? "Conversation")} />
        </h1>
        {live && <a href={sessionLink(id)}>Open the live session</a>}
        {data && <a href={chatLink(data.id)}>Open as chat</a>}
        {data && <a href={changesLink(id)}>Changes</a>}
        {data && <a href={evalLink("episodes", { session: data.id })}>Episodes</a>}
        {data && !live && <Resume of={data} />}
      </div>
      {!data && !failure && <Scanning />}
      {data && (
        <div class="columns reader">
          <div class="wide">
            <Entries conversation={data} found={found} />
          </div>
          <div class="side">
            <About conversation={data} />
          </div>
        </div>
      )}
    </>
  );
}

function Entries({ conversation, found }: { conversation: ConversationPage; found?: number }) {
  const { page, offset } = conversation;
  const subagents = chosen("subagents") !== "";
  const hideable = page.filter(({ subagent }) => subagent).length;
  return (
    <section class="card" aria-label="Entries">
      <Pages conversation={conversation} label="Pages, above" />
      {hideable > 0 && (
        <label class="toggle">
          <input type="checkbox" checked={subagents} onChange={() => choose("subagents", subagents ? "" : "1")} />
          Show subagents ({hideable})
        </label>
      )}
      {page.length === 0 && <p class="quiet">Nothing was said here.</p>}
      <ol class="entries">
        {page.map((entry, i) =>
          subagents || !entry.subagent || offset + i === found ? (
            <Said key={offset + i} entry={entry} found={offset + i === found} />
          ) : null,
        )}
      </ol>
      <Pages conversation={conversation} label="Pages, below" />
    </section>
  );
}

function Pages({
  conversation: { id, offset, page, entries },
  label,
}: {
  conversation: ConversationPage;
  label: string;
}) {
  const end = offset + page.length;
  if (offset === 0 && end >= entries) return null;
  const link = (name: string, from: number) => {
    const place: [string, string][] = [["from", String(Math.max(from, 0))]];
    if (chosen("subagents")) place.push(["subagents", "1"]);
    return <a href={conversationLink(id, place)}>{name}</a>;
  };
  return (
    <div class="pages" role="group" aria-label={label}>
      {offset > 0 && link("First", 0)}
      {offset > 0 && link("Earlier", offset - pageSize)}
      <span class="quiet">
        {formatWhole(offset + 1)}–{formatWhole(end)} of {formatWhole(entries)}
      </span>
      {end < entries && link("Later", end)}
      {end < entries && link("Last", Math.max(end, entries - pageSize))}
    </div>
  );
}

function Said({ entry: { role, tool, text, at, subagent }, found }: { entry: Entry; found: boolean }) {
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (!found || !item.current?.lastElementChild) return;
    const first = highlight(item.current.lastElementChild, choices.peek().getAll("mark"));
    item.current.focus({ preventScroll: true });
    scrollBy(0, (first ?? item.current).getBoundingClientRect().top - innerHeight / 3);
  }, [found]);
  const kind = `entry ${role} ${subagent ? "subagent" : ""}`;
  if (role === "tool")
    return (
      <li class={kind}>
        <strong>
          <Words text={tool ?? "Tool"} />
        </strong>{" "}
        <Exact text={text} />
      </li>
    );
  const speaker = role === "user" ? (subagent ? "To a subagent" : "You") : subagent ? "Subagent" : "Agent";
  const body =
    role === "agent" ? (
      <Markdown text={text} />
    ) : (
      <p class="prompt" dir="auto">
        <Words text={text} />
      </p>
    );
  return (
    <li ref={item} class={kind} aria-current={found} tabIndex={-1} data-item>
      <p>
        <span class="state">{speaker}</span>{" "}
        <time class="age" dateTime={at}>
          {formatMoment(at)}
        </time>
      </p>
      {found ? body : <Clamp whole="all">{body}</Clamp>}
    </li>
  );
}

function About({ conversation: c }: { conversation: ConversationPage }) {
  const counted = c.usage.responses > 0;
  return (
    <section class="card" aria-labelledby="about-title">
      <h2 id="about-title">Facts</h2>
      <Facts
        rows={{
          Agent: c.agent,
          Folder: c.cwd && <Exact text={c.cwd} />,
          Branch: c.branch,
          Started: formatMoment(c.started_at),
          Updated: formatMoment(c.updated_at),
          Cost: counted && <Cost usd={c.usage.cost_usd} unpriced={c.usage.unpriced_models} />,
          ...(c.agent_cost_usd ? { "Agent says": formatDollars(c.agent_cost_usd) } : {}),
          Tokens: counted && formatCount(tokensOf(c.usage)),
          Id: <Exact text={c.id} />,
        }}
      />
      <Unpriced models={c.usage.unpriced_models} />
    </section>
  );
}
