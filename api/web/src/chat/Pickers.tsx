import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ChatMenu, ChatSettings } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Modal } from "../shell/Modal";
import { Words } from "../text/Text";

/** Asks the agent, which may have to start for it. So only an open picker or list of commands calls this. */
export type LoadMenu = () => Promise<ChatMenu>;

const titles = { model: "Model", effort: "Effort", mode: "Mode" };
type Setting = keyof typeof titles;

/** A longer list gets a filter. */
const shortList = 10;

interface Props {
  settings: ChatSettings;
  /** What the agent says that it uses. */
  reported?: Partial<Record<Setting, string>>;
  loadMenu: LoadMenu;
  onChange: (change: ChatSettings, key: string) => Promise<unknown>;
}

export function Pickers(props: Props) {
  const { settings, reported } = props;
  const [open, setOpen] = useState<Setting>();
  return (
    <>
      {(["model", "effort", "mode"] as const).map((setting) => {
        // An agent changes its own mode, as when a plan is approved.
        const [first, second] = setting === "mode" ? [reported, settings] : [settings, reported];
        const value = setting === "mode" && settings.yolo ? "Allow all" : first?.[setting] || second?.[setting];
        return (
          <button
            key={setting}
            type="button"
            class={`plain picker ${setting === "mode" && settings.yolo ? "yolo" : ""}`}
            title={titles[setting]}
            aria-haspopup="dialog"
            onClick={() => setOpen(setting)}
          >
            {value && <span class="spoken">{titles[setting]}: </span>}
            <Words text={value || titles[setting]} />
          </button>
        );
      })}
      {open && <Picker {...props} setting={open} onClose={() => setOpen(undefined)} />}
    </>
  );
}

function choicesOf({ models, modes }: ChatMenu, setting: Setting, model = ""): { name: string; label: string }[] {
  if (setting !== "effort") return setting === "model" ? models : modes;
  const chosen = models.find((one) => (model ? one.name === model : one.default));
  return chosen?.efforts?.map((name) => ({ name, label: name })) ?? [];
}

/** Buttons rather than a list box, whose arrow keys would pass through every mode. */
function Picker({ setting, settings, loadMenu, onChange, onClose }: Props & { setting: Setting; onClose: () => void }) {
  const { data: menu, failure } = useQuery(loadMenu);
  const command = useCommand();
  const [filter, setFilter] = useState("");
  const choices = menu ? choicesOf(menu, setting, settings.model) : [];
  const set = (change: ChatSettings) => command.run((key) => onChange(change, key).then(onClose));
  const choice = (name: string, content: ComponentChildren) => (
    <button
      key={name}
      type="button"
      class="choice"
      aria-pressed={name === (settings[setting] ?? "")}
      aria-disabled={command.running}
      onClick={() => set({ [setting]: name })}
    >
      {content}
    </button>
  );
  return (
    <Modal
      title={titles[setting]}
      onClose={onClose}
      command={{ ...command, failure: command.failure || (failure ?? "") }}
    >
      {choice("", "As the agent is set up")}
      {choices.length > shortList && (
        <input
          type="search"
          aria-label="Filter"
          placeholder="Filter"
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      {choices
        .filter(({ name, label }) => `${name} ${label}`.toLowerCase().includes(filter.toLowerCase()))
        .map(({ name, label }) =>
          choice(
            name,
            <>
              <Words text={name} />{" "}
              <span class="quiet">{label.toLowerCase() !== name.toLowerCase() && <Words text={label} />}</span>
            </>,
          ),
        )}
      {!failure && choices.length === 0 && (
        <p role="status">{menu ? `The agent offers no choice of ${setting} here.` : "Asking the agent…"}</p>
      )}
      {setting === "mode" && (
        <label class="toggle">
          <input type="checkbox" checked={settings.yolo === true} onChange={() => set({ yolo: !settings.yolo })} />
          Allow every request that no rule denies. Each is audited.
        </label>
      )}
    </Modal>
  );
}
