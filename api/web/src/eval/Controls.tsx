import { useState } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import type { Category, EpisodeDetail, Label } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Failure } from "../shell/Failure";
import { Field } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { Select } from "../shell/Select";
import { may } from "../state/access";
import { say } from "../state/messages";
import { categories } from "./describe";

interface Props {
  episode: EpisodeDetail;
  onChange: () => void;
}

const thumb =
  "M1.5 7.5h3v7h-3zM4.5 7.5l3-6c1.4 0 2.2 1 1.9 2.3L9 6h3.8c1.1 0 1.9 1 1.6 2l-1.3 5.3c-.2.7-.8 1.2-1.6 1.2h-7";

export function Controls({ episode, onChange }: Props) {
  const { id, label, note, category, tagged } = episode;
  const [labelling, tagging, judging] = [useCommand(), useCommand(), useCommand()];
  const [noting, setNoting] = useState(false);
  if (!may("labelEpisode")) return null;

  const give = (to: Label) =>
    labelling.run(() =>
      call("labelEpisode", { params: { id }, body: to === label ? { label: "" } : { label: to, note } }).then(onChange),
    );
  const tag = (to: Category | "") =>
    tagging.run(() => call("tagEpisode", { params: { id }, body: { category: to || undefined } }).then(onChange));
  const judge = async (key: string) => {
    const { judgments } = await call("judgeEpisode", { params: { id }, key, signal: noDeadline }).finally(onChange);
    say(judgments.length > 0 ? "Judged." : "Weighed the evidence again. No model has judged it.");
  };
  const options = Object.entries(categories) as [Category, string][];
  return (
    <div class="episode-controls">
      <div class="actions" role="group" aria-label="Commands">
        {(["up", "down"] as const).map((way) => (
          <button key={way} type="button" class={`thumb ${way}`} aria-pressed={label === way} onClick={() => give(way)}>
            <svg viewBox="0 0 16 16" aria-hidden>
              <path d={thumb} />
            </svg>
            Thumbs {way}
          </button>
        ))}
        {label && (
          <button type="button" aria-haspopup="dialog" onClick={() => setNoting(true)}>
            {note ? "Edit the note" : "Add a note"}
          </button>
        )}
        {may("judgeEpisode") && !episode.relayed && (
          <button type="button" aria-disabled={judging.running} onClick={() => judging.run(judge)}>
            {judging.running ? "Judging…" : "Judge now"}
          </button>
        )}
        <Select
          label="Category"
          value={tagged ? category : ""}
          options={[["", tagged ? "let deckd choose" : `${categories[category]} (automatic)`], ...options]}
          onChange={tag}
        />
      </div>
      <Failure text={labelling.failure || tagging.failure || judging.failure} />
      {noting && <NoteDialog episode={episode} onChange={onChange} onClose={() => setNoting(false)} />}
    </div>
  );
}

function NoteDialog({ episode: { id, label = "", note = "" }, onChange, onClose }: Props & { onClose: () => void }) {
  const command = useCommand();
  const [text, setText] = useState(note);
  const save = async () => {
    await call("labelEpisode", { params: { id }, body: { label, note: text } });
    onChange();
    onClose();
  };
  return (
    <Modal
      title={`Why thumbs ${label}?`}
      onClose={onClose}
      command={command}
      submit={{ label: "Save", onSubmit: () => command.run(save) }}
    >
      <Field label="Note" value={text} onChange={setText} />
    </Modal>
  );
}
