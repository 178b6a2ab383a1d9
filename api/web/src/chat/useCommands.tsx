import { useCallback, useId, useLayoutEffect, useState } from "preact/hooks";
import type { ChatMenu, SlashCommand } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Words } from "../text/Text";
import type { LoadMenu } from "./Pickers";

function matching(commands: SlashCommand[], typed: string): SlashCommand[] {
  const rank = ({ name }: SlashCommand) => (name.toLowerCase() === typed ? -1 : name.toLowerCase().indexOf(typed));
  return commands.filter(({ name }) => name.toLowerCase().includes(typed)).sort((a, b) => rank(a) - rank(b));
}

/** The list of commands and skills for a text that is a slash and the start of a name, and what its field needs. */
export function useCommands(text: string, loadMenu: LoadMenu, onPick: (text: string) => void) {
  const id = useId();
  const [cursor, setCursor] = useState({ text, index: 0, closed: false });
  if (cursor.text !== text) setCursor({ text, index: 0, closed: false });
  const typed = cursor.closed ? undefined : /^\/([^\s/]*)$/.exec(text)?.[1]?.toLowerCase();
  const wanted = typed !== undefined;
  const load = useCallback(
    async (): Promise<ChatMenu | undefined> => (wanted ? loadMenu() : undefined),
    [wanted, loadMenu],
  );
  const { data: menu, failure } = useQuery(load);
  const commands = wanted ? matching(menu?.commands ?? [], typed) : [];
  const current = commands[cursor.index];
  const currentId = current && `${id}-${cursor.index}`;
  useLayoutEffect(() => document.getElementById(currentId ?? "")?.scrollIntoView({ block: "nearest" }), [currentId]);

  /** Reports whether the list took the key. */
  const takeKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const step = { ArrowDown: 1, ArrowUp: commands.length - 1 }[key];
    if (wanted && key === "Escape") setCursor({ ...cursor, closed: true });
    else if (!current || shiftKey) return wanted && key === "Enter" && typed === "" && !shiftKey;
    else if (step !== undefined) setCursor({ ...cursor, index: (cursor.index + step) % commands.length });
    else if (key === "Enter" || key === "Tab") onPick(`/${current.name} `);
    else return false;
    return true;
  };

  const list = current ? (
    <ul
      class="commands"
      id={id}
      role="listbox"
      aria-label="Commands and skills"
      onMouseDown={(event) => event.preventDefault()}
    >
      {commands.map((command, i) => (
        <li
          key={i}
          id={`${id}-${i}`}
          role="option"
          aria-selected={command === current}
          onClick={() => onPick(`/${command.name} `)}
        >
          <strong>
            <Words text={`/${command.name}`} />
          </strong>{" "}
          {command.skill && <span class="tag">skill</span>}{" "}
          <span class="quiet">
            <Words text={[command.description, command.hint].filter(Boolean).join(" · ")} />
          </span>
        </li>
      ))}
    </ul>
  ) : (
    wanted && (
      <p class="commands quiet" role="status">
        <Words text={failure ?? (menu ? "No command has that name." : "Asking the agent…")} />
      </p>
    )
  );
  const field = {
    "aria-autocomplete": "list",
    "aria-controls": current && id,
    "aria-activedescendant": currentId,
  } as const;
  return { list, field, takeKey };
}
