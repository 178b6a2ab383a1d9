import { useCallback, useLayoutEffect } from "preact/hooks";
import { call, newKey } from "../api/client";
import type { Chat, ChatSettings } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Caveat } from "../launch/Resume";
import { draftFor } from "../send/drafts";
import { may } from "../state/access";
import { workerOf } from "../state/machines";
import { attempt } from "../state/messages";
import { newChatLink, sessionLink } from "../state/route";
import { Words } from "../text/Text";
import { FoldersButton } from "../workspace/Folders";
import { attach, ChatComposer } from "./ChatComposer";
import { inTurn, patience, runsElsewhere } from "./conversation";
import { Pickers } from "./Pickers";
import { sendDraft, takeBackLost } from "./sending";

/** What this browser may say and do to a conversation. */
export function Dock({ chat, onSend }: { chat: Chat; onSend: () => void }) {
  const { id, agent, settings } = chat;
  const queued = draftFor(id).queued.value;
  useLayoutEffect(() => takeBackLost(chat), [chat, queued]);
  const loadMenu = useCallback(() => call("chatMenu", { params: { id }, signal: patience() }), [id]);
  const change = (body: ChatSettings, key = newKey()) =>
    call("setChat", { params: { id }, body, key, signal: patience() });
  const stop = inTurn(chat) && chat.can.includes("stop") && may("stopSession") && <Stop chat={chat} />;
  if (!may("sendChat", workerOf(chat)))
    return (
      <div class="actions">
        <p class="quiet grow">
          {may("sendChat") ? `${chat.machine} takes no message from its hub now.` : "This browser may read, but not write."}
        </p>
        {stop}
      </div>
    );
  const elsewhere = runsElsewhere(chat);
  const send = (steer: boolean) => {
    const { text } = draftFor(id);
    // A chat is one conversation, so a fresh one is another chat.
    if (!elsewhere && /^\/(clear|new|reset)\s*$/.test(text.value)) {
      text.value = "";
      location.hash = `${newChatLink}?${new URLSearchParams({ agent, dir: chat.cwd }).toString()}`;
      return;
    }
    onSend();
    void sendDraft(id, steer);
  };
  return (
    <>
      {elsewhere && <Elsewhere chat={chat} />}
      <ChatComposer
        id={id}
        placeholder={chat.state === "ended" ? `Continue with ${agent}` : `Message ${agent}, or / for commands`}
        loadMenu={loadMenu}
        onSend={send}
        onFiles={(files) => attach(id, files)}
        steerable={chat.state === "working" && chat.can.includes("steer")}
        stop={stop}
      >
        {elsewhere ? (
          <span class="quiet">
            <Words text={[chat.model, chat.effort, chat.mode].filter(Boolean).join(" · ")} />
          </span>
        ) : (
          <>
            <Pickers
              settings={settings}
              reported={chat.state === "ended" ? {} : chat}
              loadMenu={loadMenu}
              onChange={change}
            />
            <FoldersButton
              worker={workerOf(chat)}
              dir={chat.cwd}
              folders={settings.folders ?? []}
              onChange={(folders) => change({ folders })}
            />
          </>
        )}
      </ChatComposer>
    </>
  );
}

function Stop({ chat: { id, stopping } }: { chat: Chat }) {
  return (
    <button
      type="button"
      aria-keyshortcuts="x"
      data-global
      disabled={stopping}
      onClick={() => attempt(call("stopSession", { params: { id }, key: newKey(), signal: patience() }))}
    >
      {stopping ? "Stopping…" : "Stop"}
    </button>
  );
}

function Elsewhere({ chat }: { chat: Chat }) {
  const { id } = chat;
  const load = useCallback(() => call("getSession", { params: { id } }), [id]);
  const caveat = useQuery(load, chat.can.join()).data?.send_caveat;
  const reachable = chat.can.includes("send");
  return (
    <>
      <p class="quiet elsewhere">
        This conversation runs <a href={sessionLink(id)}>in a terminal</a>
        {reachable ? ", and your messages go there." : " that takes no messages from deckd now."}
      </p>
      {caveat && reachable && draftFor(id).text.value && <Caveat session={chat} text={caveat} />}
    </>
  );
}
