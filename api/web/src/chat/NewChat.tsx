import { useCallback, useState } from "preact/hooks";
import { call } from "../api/client";
import type { ChatOptions, ChatSettings } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Critter } from "../critter/Critter";
import { MachinePicker } from "../machines/MachinePicker";
import { moveDraft } from "../send/drafts";
import { Select } from "../shell/Select";
import { SidebarButton } from "../sidebar/Sidebar";
import { may } from "../state/access";
import { chatLink, choose, chosen, route } from "../state/route";
import { projectName } from "../text/format";
import { Exact, Words } from "../text/Text";
import { FoldersButton } from "../workspace/Folders";
import { WorkspaceBar } from "../workspace/WorkspaceBar";
import { WorkspaceCards } from "../workspace/WorkspaceCards";
import { named, useOptions } from "./branch";
import { attach, ChatComposer } from "./ChatComposer";
import { patience } from "./conversation";
import { Pickers } from "./Pickers";
import { sendDraft } from "./sending";

/** Names the draft of a chat that has yet to start. No session's id begins like this. */
const unstarted = "+new";
const lastKeys = { agent: "deckd.chat.agent", dir: "deckd.chat.dir" };

const wanted = (name: keyof typeof lastKeys) => chosen(name) || localStorage.getItem(lastKeys[name]);

export function NewChat() {
  return may("startChat") ? <Offer /> : <Blank text="This browser may read conversations, but not start one." />;
}

function Offer() {
  const { data: options, failure } = useOptions(chosen("machine"));
  if (!options) return <Blank text={failure ?? "Loading…"} />;
  if (options.agents.length === 0)
    return (
      <Blank text="deckd finds no agent on its PATH. Install Claude Code, Codex or opencode, then run deckctl doctor." />
    );
  return <Form key={chosen("machine")} options={options} />;
}

function Head({ dir }: { dir?: string }) {
  return (
    <div class="chat-head">
      <SidebarButton />
      <h1 class="chat-title">New chat</h1>
      {dir && !chosen("machine") && <WorkspaceBar id={undefined} dir={dir} />}
    </div>
  );
}

function Picker({ disabled }: { disabled?: boolean }) {
  const onChange = (worker: string) => {
    choose("dir", "");
    choose("machine", worker);
  };
  return <MachinePicker value={chosen("machine")} disabled={disabled} onChange={onChange} />;
}

function Blank({ text }: { text: string }) {
  return (
    <>
      <Head />
      <div class="chat-start">
        {may("startChat") && <Picker />}
        <p class="quiet" role="status">
          <Words text={text} />
        </p>
      </div>
    </>
  );
}

/** The agent starts with the first message or file. */
function Form({ options: { agents, folders } }: { options: ChatOptions }) {
  const [settings, setSettings] = useState<ChatSettings>({});
  const command = useCommand();
  const agent = agents.find((one) => one === wanted("agent")) ?? agents[0] ?? "";
  const machine = chosen("machine");
  const linked = chosen("dir");
  const dir = folders.find((one) => one === wanted("dir")) ?? folders[0] ?? "";
  const loadMenu = useCallback(
    () => call("newChatMenu", { body: { agent, dir }, machine, signal: patience() }),
    [agent, dir, machine],
  );

  const start = (then: (id: string) => unknown) =>
    command.run(async (key) => {
      const from = route.peek();
      const { id } = await call("startChat", { body: { ...settings, agent, dir }, key, machine, signal: patience() });
      localStorage.setItem(lastKeys.agent, agent);
      localStorage.setItem(lastKeys.dir, dir);
      moveDraft(unstarted, id);
      if (route.peek() === from) location.hash = chatLink(id);
      await then(id);
    });
  const change = (more: ChatSettings) => {
    setSettings({ ...settings, ...("model" in more && { effort: "" }), ...more });
    return Promise.resolve();
  };
  const onAgent = (next: string) => {
    choose("agent", next);
    setSettings({ folders: settings.folders });
  };

  return (
    <>
      <Head dir={dir} />
      <div class="chat-start">
        <Critter pose={command.running ? "thinking" : "idle"} size="large" />
        <Picker disabled={command.running} />
        <Select label="Agent" value={agent} options={named(agents)} disabled={command.running} onChange={onAgent} />
        <Select
          label="Folder"
          value={dir}
          options={folders.map((folder) => [folder, `${projectName(folder)} · ${folder}`] as const)}
          disabled={command.running}
          onChange={(next) => choose("dir", next)}
        />
        <p class={linked && linked !== dir ? "caution" : "quiet"}>
          For {linked && linked !== dir ? <Exact text={linked} /> : "a folder that is not listed"}, run{" "}
          <code>deckctl chat</code> there.
        </p>
      </div>
      <div class="chat-dock">
        <WorkspaceCards chat={undefined} />
        {command.failure && (
          <p class="failure" role="alert">
            <Words text={command.failure} />
          </p>
        )}
        <ChatComposer
          id={unstarted}
          placeholder={`Message ${agent}, or / for commands`}
          loadMenu={loadMenu}
          held={command.running}
          onSend={() => start(sendDraft)}
          onFiles={(files) => start((id) => attach(id, files))}
        >
          <Pickers settings={settings} loadMenu={loadMenu} onChange={change} />
          <FoldersButton
            worker={machine}
            dir={dir}
            folders={settings.folders ?? []}
            onChange={(folders) => change({ folders })}
          />
        </ChatComposer>
      </div>
    </>
  );
}
