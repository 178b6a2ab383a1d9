import { useState } from "preact/hooks";
import type { Chat } from "../api/schema.gen";
import { MachineTag } from "../machines/MachineTag";
import { ExportButton } from "../media/ExportButton";
import { ContextMeter } from "../sessions/ContextMeter";
import { nameOf } from "../sessions/describe";
import { RenameDialog } from "../sessions/dialogs";
import { SidebarButton } from "../sidebar/Sidebar";
import { may } from "../state/access";
import { workerOf } from "../state/machines";
import { changesLink, conversationLink, sessionLink } from "../state/route";
import { TaskOfSession } from "../tasks/TaskOfSession";
import { Words } from "../text/Text";
import { Cost } from "../usage/Cost";
import { WorkspaceBar } from "../workspace/WorkspaceBar";
import { SwitchDialog } from "./branch";
import { inTurn } from "./conversation";

const dialogs = { Rename: RenameDialog, "Switch agent": SwitchDialog };

export function ChatHead({ chat }: { chat: Chat }) {
  const { id, cost_usd, unpriced_models } = chat;
  const [more, setMore] = useState(false);
  const [open, setOpen] = useState<keyof typeof dialogs>();
  const Dialog = open && dialogs[open];
  const opener = (name: keyof typeof dialogs) => (
    <button type="button" aria-haspopup="dialog" onClick={() => setOpen(name)}>
      {name}
    </button>
  );
  const past = chat.state === "ended";
  return (
    <div class="chat-head">
      <SidebarButton />
      <div class="chat-title">
        <h1>
          <Words text={nameOf(chat)} />
        </h1>
        <p class="quiet">
          <span>
            <MachineTag of={chat} />
            <Words text={[chat.agent, chat.project, chat.branch].filter(Boolean).join(" · ")} />
          </span>
          <TaskOfSession of={chat} />
          {chat.context_used ? <ContextMeter session={chat} /> : null}
          {cost_usd || unpriced_models?.length ? <Cost usd={cost_usd || null} unpriced={unpriced_models} /> : null}
        </p>
      </div>
      {!chat.relayed && <WorkspaceBar id={id} dir={chat.cwd} />}
      <button type="button" class="icon" aria-label="More" aria-expanded={more} onClick={() => setMore(!more)}>
        ⋯
      </button>
      {more && (
        <div class="actions" role="group" aria-label="Conversation">
          {may("switchChat", workerOf(chat)) && !inTurn(chat) && opener("Switch agent")}
          {may("renameSession", workerOf(chat)) && !past && opener("Rename")}
          <a class="button" href={changesLink(id)}>
            Changes
          </a>
          <a class="button" href={past ? conversationLink(id) : sessionLink(id)}>
            Details
          </a>
          <ExportButton chat={id} />
        </div>
      )}
      {Dialog && <Dialog session={chat} onClose={() => setOpen(undefined)} />}
    </div>
  );
}
