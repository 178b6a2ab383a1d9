import { useCallback, useLayoutEffect, useRef } from "preact/hooks";
import type { Hit } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Select } from "../shell/Select";
import { composing } from "../shell/composition";
import { sessions } from "../state/board";
import { choose, chosen, conversationLink, route } from "../state/route";
import { Age } from "../text/Age";
import { plural, projectName } from "../text/format";
import { Words } from "../text/Text";
import { loadProjects } from "../usage/projects";
import { Scanning } from "../usage/Scanning";
import { lastSearch, pageSize, type Results, search } from "./search";
import { Snippet } from "./Snippet";

const typingPause = 150;

export function HistoryView() {
  const [q, agent, project] = [chosen("q"), chosen("agent"), chosen("project")];
  const count = Number(chosen("n")) || pageSize;
  const load = useCallback(
    async (_: unknown, signal: AbortSignal) => {
      const link = location.hash;
      const results = await search({ q, agent, project }, count, signal);
      lastSearch.value = { results, link };
      return results;
    },
    [q, agent, project, count],
  );
  const { data, latest, failure } = useQuery(load);
  const kept = lastSearch.peek();
  const results = failure ? undefined : (latest ?? (kept?.link === location.hash ? kept.results : undefined));
  const known = useQuery(loadProjects).data;

  return (
    <>
      <div class="view-head history-head" role="search">
        <h1 class="spoken">History</h1>
        <SearchField />
        <Filter label="Agent" name="agent" values={known?.agents} />
        <Filter label="Project" name="project" values={known?.projects} />
      </div>
      <section class="history" aria-label="Conversations" aria-busy={!data && !failure}>
        <p class={failure ? "failure" : "quiet"} role="status">
          <Words text={failure ?? (results ? describe(results) : "")} />
        </p>
        {!data && !failure && <Scanning />}
        {results && results.hits.length > 0 && (
          <ul class="hits">
            {results.hits.map((hit) => (
              <Found key={hit.id} hit={hit} />
            ))}
          </ul>
        )}
        {results?.more && (
          <button type="button" class="more" onClick={() => choose("n", String(count * 2))}>
            More conversations
          </button>
        )}
      </section>
    </>
  );
}

function describe({ q, agent, project, hits, more }: Results): string {
  if (hits.length > 0) return `${more ? "The newest " : ""}${plural(hits.length, "conversation")}`;
  if (q || agent || project) return "No conversation matches.";
  return "No conversations yet. deckd indexes what Claude Code, Codex and opencode record on this machine.";
}

function narrow(name: string, value: string) {
  if (value === chosen(name)) return;
  choose("n", "");
  choose(name, value);
}

/** The field owns its text, since setting it would end a composition. Half-composed text is never searched. */
function SearchField() {
  const field = useRef<HTMLInputElement>(null);
  const timer = useRef<number>();
  const visit = route.value;
  useLayoutEffect(() => {
    const input = field.current;
    if (!input) return;
    const later = (event: Event) => {
      clearTimeout(timer.current);
      if (event instanceof InputEvent && event.isComposing) return;
      // A link that was just followed has changed the address before this view has closed.
      const address = location.hash;
      timer.current = setTimeout(() => address === location.hash && narrow("q", input.value.trim()), typingPause);
    };
    const listening = new AbortController();
    for (const type of ["input", "compositionend"]) input.addEventListener(type, later, { signal: listening.signal });
    input.value = chosen("q");
    return () => {
      clearTimeout(timer.current);
      listening.abort();
    };
  }, [visit]);
  return (
    <input
      ref={field}
      type="search"
      class="grow"
      aria-label="Search conversations"
      placeholder="Search text, titles, folders and ids"
      aria-keyshortcuts="/"
      data-global
      autocomplete="off"
      spellcheck={false}
      onKeyDown={(event) => {
        if (composing(event)) return;
        if (event.key === "Enter") narrow("q", event.currentTarget.value.trim());
        if (event.key === "ArrowDown") document.querySelector<HTMLElement>(".hit")?.focus();
      }}
    />
  );
}

function Filter({ label, name, values = [] }: { label: string; name: string; values?: string[] }) {
  const value = chosen(name);
  const options = [...new Set(["", ...values, value])].map((option) => [option, option || "all"] as const);
  return <Select label={label} value={value} options={options} onChange={(to) => narrow(name, to)} />;
}

function Found({ hit }: { hit: Hit }) {
  const { id, title, agent, project, branch, snippet, matches = [], role, entry = 0 } = hit;
  const place: [string, string][] = [["entry", String(entry)]];
  for (const match of matches) place.push(["mark", match]);
  return (
    <li>
      <a class="card hit" href={conversationLink(id, snippet ? place : [])} data-item>
        <div class="title">
          <h2>
            <Words text={title || id} />
          </h2>
          <Age at={hit.updated_at} />
        </div>
        {snippet && (
          <p class="snippet">
            <span class="quiet">{role === "user" ? "You" : "Agent"}: </span>
            <Snippet text={snippet} matches={matches} />
          </p>
        )}
        <p class="quiet about">
          <span class="tag">{agent}</span> {sessions.value.has(id) && <span class="tag live">live</span>}{" "}
          <Words text={[projectName(project), branch, id].filter(Boolean).join(" · ")} />
        </p>
      </a>
    </li>
  );
}
