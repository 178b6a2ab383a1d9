import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Chat } from "../api/schema.gen";
import { useMovesCards } from "../inbox/useSteady";
import { Requests } from "../sessions/Needs";
import { SidebarButton } from "../sidebar/Sidebar";
import { online } from "../state/connection";
import { chatLink } from "../state/route";
import { Words } from "../text/Text";
import { WorkspaceCards } from "../workspace/WorkspaceCards";
import { ChatHead } from "./ChatHead";
import { Conversation, inTurn } from "./conversation";
import { Dock } from "./Dock";
import { Queue } from "./Queue";
import type { Scroller } from "./scroller";
import { ThreadEnd } from "./ThreadEnd";
import { ThreadView } from "./ThreadView";
import { useSeen } from "./useSeen";

export function OpenChat({ name }: { name: string }) {
  const conversation = useMemo(() => new Conversation(name), [name]);
  useLayoutEffect(() => conversation.follow(), [conversation]);
  const chat = conversation.chat.value;
  const id = chat?.id;
  // A link may name it by a prefix.
  useEffect(() => (id && id !== name ? location.replace(chatLink(id)) : undefined), [id, name]);
  if (chat) return <Shown conversation={conversation} chat={chat} />;
  const failure = conversation.failure.value;
  return (
    <>
      <div class="chat-head">
        <SidebarButton />
        <h1 class="chat-title">Chat</h1>
      </div>
      <p class="chat-start quiet" role="status">
        <Words text={failure || (online.value ? "Loading…" : "This chat appears as soon as deckd answers.")} />
        {failure && (
          <button type="button" onClick={() => void conversation.connect()}>
            Try again
          </button>
        )}
      </p>
    </>
  );
}

function Shown({ conversation, chat }: { conversation: Conversation; chat: Chat }) {
  const { thread, lost, failure } = conversation;
  const [scroller, setScroller] = useState<Scroller>();
  const [waiting, dock] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  useMovesCards(waiting);
  useMovesCards(dock);
  useSeen(chat, !lost.value && scroller?.atEnd.value === true);
  return (
    <div
      class={`chat-open ${inTurn(chat) ? "in-turn" : ""} ${lost.value ? "stale" : ""}`}
      data-chat={chat.id}
      data-no-fork={chat.no_fork}
    >
      <ChatHead chat={chat} />
      <ThreadView id={chat.id} thread={thread} scroller={scroller} onScroller={setScroller}>
        <ThreadEnd chat={chat} thread={thread} lost={lost.value} />
      </ThreadView>
      {/* Outside the thread, so a request is in view wherever one reads, and no token moves it. */}
      <div class="chat-waiting" ref={waiting} data-scrolls>
        <Requests id={chat.id} />
        <WorkspaceCards chat={chat} />
        <Queue chat={chat} />
      </div>
      <div class="chat-dock" ref={dock}>
        {lost.value && online.value && (
          <p class="caution" role="status">
            <Words text={failure.value} /> This may be out of date. Reconnecting…
          </p>
        )}
        <Dock chat={chat} onSend={() => scroller?.toEnd()} />
      </div>
    </div>
  );
}
