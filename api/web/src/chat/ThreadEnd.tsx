import { useEffect, useRef, useState } from "preact/hooks";
import type { Chat } from "../api/schema.gen";
import { Critter, poseOf } from "../critter/Critter";
import { ending, reasonOf, stateOf, toneOf } from "../sessions/describe";
import { Warnings } from "../sessions/Needs";
import { may } from "../state/access";
import { sessionLink, usageLink } from "../state/route";
import { plural } from "../text/format";
import { Words } from "../text/Text";
import { SwitchDialog } from "./branch";
import { inTurn } from "./conversation";
import type { Thread } from "./thread";

const spokenLength = 1500;

/** Where things stand after the last block. */
export function ThreadEnd({ chat, thread, lost }: { chat: Chat; thread: Thread; lost: boolean }) {
  const { state, subagents = [] } = chat;
  const last = thread.last;
  const doing = [subagents.length > 0 && plural(subagents.length, "subagent"), reasonOf(chat)].filter(Boolean);
  return (
    <div class="thread-end">
      <Warnings session={chat} />
      {state === "error" && <Failed chat={chat} told={last?.kind === "error"} />}
      {inTurn(chat) && !chat.requests ? (
        <p class={`activity ${lost ? "idle" : toneOf(chat)}`}>
          <Critter pose={poseOf(chat)} of={chat} size="small" />
          <span class="state">{lost ? `Last seen: ${stateOf(chat)}` : stateOf(chat)}</span>
          <span class="quiet">
            <Words text={doing.join(" · ")} />
          </span>
          {state === "waiting" && <a href={sessionLink(chat.id)}>See its terminal</a>}
        </p>
      ) : (
        !inTurn(chat) && thread.stretches.value?.length === 0 && <p class="quiet">Nothing has been said yet.</p>
      )}
      <Announcement busy={inTurn(chat)} text={last?.kind === "reply" || last?.kind === "error" ? last.text : ""} />
    </div>
  );
}

/** Reads out how a turn ended. */
function Announcement({ busy, text = "" }: { busy: boolean; text?: string }) {
  const sawTurn = useRef(false);
  useEffect(() => void (sawTurn.current ||= busy), [busy]);
  return (
    <p class="spoken" role="status" aria-label="Reply">
      {sawTurn.current && !busy && <Words text={ending(text.slice(-2 * spokenLength), spokenLength)} />}
    </p>
  );
}

function Failed({ chat, told }: { chat: Chat; told: boolean }) {
  const [switching, setSwitching] = useState(false);
  const reason = reasonOf(told ? { ...chat, reason: "" } : chat);
  return (
    <>
      {reason && (
        <p class={told ? "caution" : "failure"}>
          <Words text={reason} />
        </p>
      )}
      {may("switchChat") && (
        <p class="quiet">
          Send a message to try again, <a href={usageLink}>check your limits</a>, or{" "}
          <button type="button" class="link" aria-haspopup="dialog" onClick={() => setSwitching(true)}>
            go on with another agent
          </button>
          .
        </p>
      )}
      {switching && <SwitchDialog session={chat} onClose={() => setSwitching(false)} />}
    </>
  );
}
