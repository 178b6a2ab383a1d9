import type { Option } from "../api/schema.gen";
import { holds } from "../state/access";
import { Words } from "../text/Text";
import type { Guard } from "./forms";

const keys = { allow: "a", deny: "d", release: undefined };

interface Props {
  options: Option[];
  worker: string;
  guard: Guard;
  onChoose: (option: Option) => void;
}

/** The choices of a dialog on an agent's screen. One that lasts needs scope act, and has no shortcut. */
export function DialogOptions({ options, worker, guard, onChoose }: Props) {
  const offered = options.filter(({ lasting }) => !lasting || holds("act", worker));
  return (
    <div class="actions">
      {offered.map((option) => (
        <button
          {...guard}
          key={option.label}
          aria-keyshortcuts={option.means && !option.lasting ? keys[option.means] : undefined}
          onClick={() => onChoose(option)}
        >
          <Words text={option.label} />
          {option.description && (
            <span class="quiet">
              {" "}
              <Words text={option.description} />
            </span>
          )}
        </button>
      ))}
      {offered.length < options.length && <p class="quiet">Its other choices need scope act.</p>}
    </div>
  );
}
