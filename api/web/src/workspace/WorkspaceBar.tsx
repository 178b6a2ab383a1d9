import { useState } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import type { Macro } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Modal } from "../shell/Modal";
import { may } from "../state/access";
import { attempt } from "../state/messages";
import { systemLink } from "../state/route";
import { topics } from "../state/topics";
import { wide } from "../state/width";
import { Exact, Words } from "../text/Text";
import { ProjectBar } from "./ProjectBar";
import { RestartButton } from "./Restart";
import { show } from "./runs";

interface Props {
  id?: string;
  dir: string;
}

/** So many macros stand in the head of a wide screen. */
const atHand = 3;
const loadMacros = () => call("listMacros");

export const useMacros = () => useQuery(loadMacros, topics.macros.value).data;
export const captionOf = ({ emoji, label }: Macro) => (emoji ? `${emoji} ${label}` : label);

export function WorkspaceBar({ id, dir }: Props) {
  return (
    <div class="workspace-bar">
      {dir && <ProjectBar dir={dir} />}
      {may("runMacro") && <MacroButtons id={id} dir={dir} />}
      <RestartButton compact />
    </div>
  );
}

function MacroButtons({ id, dir }: Props) {
  const macros = useMacros() ?? [];
  const [open, setOpen] = useState(false);
  const command = useCommand();
  const close = () => setOpen(false);
  const start = (macro: Macro, key?: string) =>
    call("runMacro", {
      params: { id: macro.id ?? "" },
      body: id ? { session: id } : { dir },
      key,
      signal: noDeadline,
    }).then(show);
  const shown = wide.value ? macros.slice(0, atHand) : [];
  return (
    <>
      {shown.map((macro) => (
        <button key={macro.id} type="button" class="macro" title={macro.command} onClick={() => attempt(start(macro))}>
          <Words text={captionOf(macro)} />
        </button>
      ))}
      {macros.length > shown.length && (
        <button type="button" class="icon" aria-label="Macros" aria-haspopup="dialog" onClick={() => setOpen(true)}>
          <svg viewBox="0 0 16 16" aria-hidden>
            <path d="M9.5 1 3 9.2h4.2L6.5 15 13 6.8H8.8z" fill="currentColor" />
          </svg>
        </button>
      )}
      {open && (
        <Modal title="Macros" onClose={close} command={command}>
          <p class="quiet">
            They run in <Exact text={dir} />. Change them under <a href={systemLink}>System</a>.
          </p>
          {macros.map((macro) => (
            <button
              key={macro.id}
              type="button"
              class="choice"
              title={macro.command}
              onClick={() => command.run((key) => start(macro, key).then(close))}
            >
              <Words text={captionOf(macro)} />
            </button>
          ))}
        </Modal>
      )}
    </>
  );
}
