import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { DevServer, Macro } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { useOptions } from "../chat/branch";
import { Modal } from "../shell/Modal";
import { Select } from "../shell/Select";
import { topics } from "../state/topics";
import { projectName } from "../text/format";
import { Exact, Words } from "../text/Text";
import { captionOf, useMacros } from "./WorkspaceBar";

const loadServers = () => call("listServers");

export function WorkspaceSettings() {
  const macros = useMacros();
  const servers = useQuery(loadServers, topics.servers.value).data;
  const [dialog, setDialog] = useState<ComponentChildren>();
  const close = () => setDialog(undefined);
  const editMacro = (macro: Macro) => setDialog(<MacroDialog macro={macro} onClose={close} />);
  const editServer = (server: DevServer) => setDialog(<ServerDialog server={server} onClose={close} />);
  return (
    <section class="card" aria-labelledby="buttons-title">
      <h2 id="buttons-title">Macros and dev servers</h2>
      <p class="quiet">Buttons in the head of a chat, on every device. Their commands run on deckd’s machine.</p>
      <ul class="rows">
        {macros?.map((macro) => (
          <Entry key={macro.id} name={captionOf(macro)} detail={macro.command} onEdit={() => editMacro(macro)} />
        ))}
        {servers?.map((server) => (
          <Entry
            key={server.project}
            name={`Dev server of ${projectName(server.project)}`}
            detail={server.url}
            onEdit={() => editServer(server)}
          />
        ))}
      </ul>
      <div class="actions">
        <button type="button" aria-haspopup="dialog" onClick={() => editMacro({ label: "", command: "" })}>
          Add a macro
        </button>
        <button type="button" aria-haspopup="dialog" onClick={() => editServer({ project: "", url: "" })}>
          Add a dev server
        </button>
      </div>
      {dialog}
    </section>
  );
}

function Entry({ name, detail, onEdit }: { name: string; detail: string; onEdit: () => void }) {
  return (
    <li>
      <div class="grow">
        <Words text={name} />
        <p class="quiet">
          <Exact text={detail} />
        </p>
      </div>
      <button type="button" aria-label={`Edit ${name}`} aria-haspopup="dialog" onClick={onEdit}>
        Edit
      </button>
    </li>
  );
}

interface FieldProps {
  label: string;
  value?: string | number;
  type?: "text" | "number" | "command";
  placeholder?: string;
  onInput: (value: string) => void;
}

function Field({ label, value = "", type = "text", placeholder, onInput }: FieldProps) {
  const shared = {
    value,
    placeholder,
    spellcheck: false,
    onInput: (event: Event) => onInput((event.currentTarget as HTMLInputElement).value),
  };
  return (
    <label class="field">
      <span>{label}</span>
      {type === "command" ? <textarea rows={3} autocapitalize="none" {...shared} /> : <input type={type} {...shared} />}
    </label>
  );
}

interface EditorProps {
  title: string;
  save: () => Promise<unknown>;
  /** Absent for a new one. */
  remove?: () => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

function Editor({ title, save, remove, onClose, children }: EditorProps) {
  const command = useCommand();
  const finish = (how: () => Promise<unknown>) => () => command.run(() => how().then(onClose));
  return (
    <Modal title={title} onClose={onClose} command={command} submit={{ label: "Save", onSubmit: finish(save) }}>
      {children}
      {remove && (
        <p>
          <button type="button" class="link refused" onClick={finish(remove)}>
            Remove it
          </button>
        </p>
      )}
    </Modal>
  );
}

function MacroDialog({ macro, onClose }: { macro: Macro; onClose: () => void }) {
  const [draft, setDraft] = useState(macro);
  const change = (more: Partial<Macro>) => setDraft((last) => ({ ...last, ...more }));
  const { id } = macro;
  return (
    <Editor
      title="Macro"
      save={() => call("saveMacro", { body: draft })}
      remove={id ? () => call("removeMacro", { params: { id } }) : undefined}
      onClose={onClose}
    >
      <Field label="Label" value={draft.label} onInput={(label) => change({ label })} />
      <Field label="Emoji (optional)" value={draft.emoji} onInput={(emoji) => change({ emoji })} />
      <Field
        label="Command, run in the chat’s folder"
        type="command"
        value={draft.command}
        onInput={(command) => change({ command })}
      />
      <Field
        label="Time limit in seconds"
        type="number"
        placeholder="300"
        value={draft.seconds}
        onInput={(seconds) => change({ seconds: seconds ? Number(seconds) : undefined })}
      />
      <label class="actions">
        <input type="checkbox" checked={draft.restart} onChange={() => change({ restart: !draft.restart })} />
        Restart deckd once it has succeeded
      </label>
    </Editor>
  );
}

function ServerDialog({ server, onClose }: { server: DevServer; onClose: () => void }) {
  const known = useOptions("").data?.folders ?? [];
  const folders = server.project ? [server.project] : known;
  const [chosen, setChosen] = useState<string>();
  const [url, setUrl] = useState(server.url);
  const [command, setCommand] = useState(server.command);
  const project = chosen ?? folders[0] ?? "";
  return (
    <Editor
      title="Dev server"
      save={() => call("saveServer", { body: { project, url, command } })}
      remove={server.project ? () => call("removeServer", { body: { project } }) : undefined}
      onClose={onClose}
    >
      <Select label="Project" value={project} options={folders.map((folder) => [folder, folder])} onChange={setChosen} />
      <Field label="Port or URL" placeholder="5173" value={url} onInput={setUrl} />
      <Field
        label="Command that starts it (optional)"
        type="command"
        placeholder="npm run dev"
        value={command}
        onInput={setCommand}
      />
    </Editor>
  );
}
