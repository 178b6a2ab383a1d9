import type { ListedChat } from "../api/schema.gen";
import { Snippet } from "../history/Snippet";
import { stateOf, toneOf } from "../sessions/describe";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { chatLink } from "../state/route";
import { Age } from "../text/Age";
import { Words } from "../text/Text";

export function Row({ chat, current, onTag }: { chat: ListedChat; current: boolean; onTag: (chat: ListedChat) => void }) {
  const { id, agent, tags, snippet, matches } = chat;
  const live = sessions.value.get(id)?.value;
  const title = [live?.title, chat.title].find(Boolean) ?? "Untitled";
  return (
    <li class="listed">
      <a href={chatLink(id)} aria-current={current && "page"}>
        <p class="name">
          <Words text={title} />
        </p>
        {snippet && (
          <p class="excerpt quiet">
            <Snippet text={snippet} matches={matches} />
          </p>
        )}
        <p class="about quiet">
          {live && <span class={`state ${toneOf(live)}`}>{stateOf(live)}</span>}
          <span>{agent}</span>
          <Age at={live?.since ?? chat.updated_at} />
          {tags.map((tag) => (
            <span key={tag} class="tag">
              <Words text={tag} />
            </span>
          ))}
        </p>
      </a>
      {may("tagChat") && (
        <button type="button" class="icon" aria-label={`Tags of ${title}`} aria-haspopup="dialog" onClick={() => onTag(chat)}>
          <svg viewBox="0 0 16 16" aria-hidden>
            <path d="M2 2h6l6.5 6.5-6 6L2 8z" fill="none" stroke="currentColor" stroke-width="1.3" stroke-linejoin="round" />
            <circle cx="5.3" cy="5.3" r="1.1" fill="currentColor" />
          </svg>
        </button>
      )}
    </li>
  );
}
