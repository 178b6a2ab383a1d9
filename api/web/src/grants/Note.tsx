import { useCallback, useState } from "preact/hooks";
import { call } from "../api/client";
import type { AssistantGrant, GrantNote } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Failure } from "../shell/Failure";
import { attempt } from "../state/messages";
import { formatBytes, formatMoment } from "../text/format";
import { Words } from "../text/Text";

interface Props {
  grant: AssistantGrant;
  note: GrantNote;
  onChange: () => void;
}

/** A briefing or a reply, whose text is fetched when it is opened. */
export function Note(props: Props) {
  const { grant, note } = props;
  const [open, setOpen] = useState(false);
  const answered = grant.briefings.find(({ id }) => id === note.briefing)?.title;
  const heading = note.title ? `Briefing: ${note.title}` : answered ? `Reply to ${answered}` : "Reply";
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Words text={heading} />{" "}
        <span class="quiet">
          {note.id} · {formatBytes(note.bytes)} · {formatMoment(note.created_at)}
        </span>
      </summary>
      {open && <Content {...props} />}
    </details>
  );
}

function Content({ grant: { id }, note: { id: note }, onChange }: Props) {
  const { data, failure } = useQuery(useCallback(() => call("readGrantNote", { params: { id, note } }), [id, note]));
  return (
    <>
      <Failure text={failure} />
      {data && (
        <pre>
          <Words text={data.text ?? ""} />
        </pre>
      )}
      <button type="button" onClick={() => attempt(call("removeGrantNote", { params: { id, note } }).then(onChange))}>
        Delete {note}
      </button>
    </>
  );
}
