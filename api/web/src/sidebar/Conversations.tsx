import { effect, signal } from "@preact/signals";
import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import type { ListedChat } from "../api/schema.gen";
import { token } from "../api/token";
import { useQuery } from "../api/useQuery";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { newChatLink } from "../state/route";
import { topics } from "../state/topics";
import { projectName } from "../text/format";
import { Words } from "../text/Text";
import { type Group, type Listing, loadListing, pageSize, type Wanted } from "./listing";
import { Row } from "./Row";
import { TagDialog } from "./TagDialog";

const typingPause = 150;
const everything: Wanted = { q: "", tag: "", count: pageSize, unfolded: new Map() };

/** It outlasts the drawer, so that the way back finds the same results. */
const wanted = signal(everything);

effect(() => {
  if (!token.value) wanted.value = everything;
});

function narrow(change: Partial<Pick<Wanted, "q" | "tag">>) {
  const { q, tag } = wanted.peek();
  wanted.value = { ...everything, q, tag, ...change };
}

const awaitIndex = (_: unknown, signal: AbortSignal) => call("index", { params: { wait: true }, signal });

/** Shows what is indexed at once, and again when deckd has read what the agents wrote since. */
function useListing(asked: Wanted, current = "") {
  const board = sessions.value;
  const { q } = asked;
  const indexed = useQuery(
    awaitIndex,
    useMemo(() => [board, q], [board, q]),
  ).data;
  const since = board.get(current)?.value.since;
  const tags = topics.tags.value;
  return useQuery(
    useCallback((_: Listing | undefined, signal: AbortSignal) => loadListing(asked, signal), [asked]),
    useMemo(() => [board, indexed, since, tags], [board, indexed, since, tags]),
  );
}

export function Conversations({ current, onClose }: { current?: string; onClose?: () => void }) {
  const asked = wanted.value;
  const { data, latest: listing, failure } = useListing(asked, current);
  const [tagging, setTagging] = useState<ListedChat>();
  const known = listing?.tags.map(({ name }) => name) ?? [];
  const listed = listing?.groups.flatMap(({ chats }) => chats).find(({ id }) => id === tagging?.id);
  // The chosen tag keeps its chip after its last use has gone, or nothing would lift the filter.
  const chips = [...new Set([...known, asked.tag])].filter(Boolean);
  return (
    <>
      <div class="actions">
        {may("startChat") && (
          <a class="button" href={newChatLink}>
            New chat
          </a>
        )}
        {onClose && (
          <button type="button" class="icon" aria-label="Close" onClick={onClose}>
            ×
          </button>
        )}
      </div>
      <SearchField />
      {chips.length > 0 && (
        <div class="chips" role="group" aria-label="Tags">
          {chips.map((tag) => (
            <button
              key={tag}
              type="button"
              aria-pressed={tag === asked.tag}
              onClick={() => narrow({ tag: tag === asked.tag ? "" : tag })}
            >
              <Words text={tag} />
            </button>
          ))}
        </div>
      )}
      <div class="groups" aria-busy={!data && !failure}>
        {failure && (
          <p class="failure" role="alert">
            <Words text={failure} />
          </p>
        )}
        <p class="quiet" role="status">
          {listing && describe(listing, asked)}
        </p>
        {listing?.groups.map((group) => (
          <Project key={group.project} group={group} current={current} onTag={setTagging} />
        ))}
        {listing?.more && (
          <button
            type="button"
            class="more"
            onClick={() => (wanted.value = { ...asked, count: asked.count + pageSize })}
          >
            Show older conversations
          </button>
        )}
      </div>
      {tagging && <TagDialog chat={listed ?? tagging} known={known} onClose={() => setTagging(undefined)} />}
    </>
  );
}

function describe({ scanning, groups }: Listing, { q, tag }: Wanted): string {
  if (scanning) return "Still reading the agents’ history…";
  if (groups.length > 0) return "";
  return q || tag ? "No conversation matches." : "No conversations yet.";
}

/** The field owns its text, since setting it would end a composition. */
function SearchField() {
  const timer = useRef<number>();
  useEffect(() => () => clearTimeout(timer.current), []);
  const later = (event: Event) => {
    clearTimeout(timer.current);
    const q = (event.currentTarget as HTMLInputElement).value.trim();
    timer.current = setTimeout(() => q !== wanted.peek().q && narrow({ q }), typingPause);
  };
  return (
    <input
      type="search"
      aria-label="Search conversations"
      placeholder="Search"
      autocomplete="off"
      spellcheck={false}
      defaultValue={wanted.peek().q}
      onInput={later}
    />
  );
}

function Project({ group, current, onTag }: { group: Group; current?: string; onTag: (chat: ListedChat) => void }) {
  const { project, chats, hidden } = group;
  const name = projectName(project) || "No folder";
  const unfold = () => {
    const asked = wanted.peek();
    wanted.value = { ...asked, unfolded: new Map(asked.unfolded).set(project, chats.length + pageSize) };
  };
  return (
    <div role="group" aria-label={name}>
      <div class="project-head">
        <h2 title={project}>
          <Words text={name} />
        </h2>
        {project && may("startChat") && (
          <a class="icon" href={`${newChatLink}?dir=${encodeURIComponent(project)}`} aria-label={`Start a chat in ${name}`}>
            +
          </a>
        )}
      </div>
      <ul>
        {chats.map((chat) => (
          <Row key={chat.id} chat={chat} current={chat.id === current} onTag={onTag} />
        ))}
      </ul>
      {hidden > 0 && (
        <button type="button" class="link" onClick={unfold}>
          Show {hidden > pageSize ? `${pageSize} of ${hidden}` : hidden} more
        </button>
      )}
    </div>
  );
}
