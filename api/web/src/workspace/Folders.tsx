import { useState } from "preact/hooks";
import { useCommand } from "../api/useCommand";
import { useOptions } from "../chat/branch";
import { Modal } from "../shell/Modal";
import { may } from "../state/access";
import { plural, projectName } from "../text/format";
import { Exact, Words } from "../text/Text";

interface Props {
  worker: string;
  dir: string;
  folders: string[];
  onChange: (folders: string[]) => Promise<unknown>;
}

const suggested = 8;

export function FoldersButton(props: Props) {
  const [open, setOpen] = useState(false);
  if (!may("setChat")) return null;
  return (
    <>
      <button type="button" class="plain" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {props.folders.length > 0 ? `+${plural(props.folders.length, "folder")}` : "Folders"}
      </button>
      {open && <FoldersDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function FoldersDialog({ worker, dir, folders, onChange, onClose }: Props & { onClose: () => void }) {
  const command = useCommand();
  const { data, failure } = useOptions(worker);
  const [typed, setTyped] = useState("");
  const wanted = typed.trim().toLowerCase();
  const others = data?.folders.filter(
    (folder) => folder !== dir && !folders.includes(folder) && folder.toLowerCase().includes(wanted),
  );
  const row = (folder: string, verb: string, next: string[]) => (
    <li key={folder}>
      <span class="grow">
        <Exact text={folder} />
      </span>
      <button
        type="button"
        aria-label={`${verb} ${projectName(folder)}`}
        aria-disabled={command.running}
        onClick={() => command.run(() => onChange(next))}
      >
        {verb}
      </button>
    </li>
  );
  return (
    <Modal title="Folders" onClose={onClose} dismiss="Done" command={command}>
      <p class="quiet">The agent may work in these from its next turn. Its mode still decides what needs approval.</p>
      <ul class="rows" aria-label="In this chat">
        <li>
          <Exact text={dir} />
        </li>
        {folders.map((folder) =>
          row(
            folder,
            "Remove",
            folders.filter((other) => other !== folder),
          ),
        )}
      </ul>
      <label class="field">
        <span>Find a project</span>
        <input type="search" value={typed} onInput={(event) => setTyped(event.currentTarget.value)} />
      </label>
      {failure && (
        <p class="failure">
          <Words text={failure} />
        </p>
      )}
      <ul class="rows" aria-label="Projects">
        {others?.slice(0, suggested).map((folder) => row(folder, "Add", [...folders, folder]))}
      </ul>
      {others && (
        <p class="quiet">
          {others.length > suggested && `Type to find ${others.length - suggested} more. `}
          For a folder that deckd does not know, use <code>deckctl folders</code>.
        </p>
      )}
    </Modal>
  );
}
