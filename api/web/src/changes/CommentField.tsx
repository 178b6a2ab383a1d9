import { Exact } from "../text/Text";
import type { Anchor, DraftComment } from "./review";

export function placeOf({ path, line, old }: Anchor): string {
  return `${path}${line ? `:${line}` : ""}${old ? " (removed)" : ""}`;
}

interface Props {
  comment: DraftComment;
  /** Away from its line, it says where it belongs. */
  quoted?: boolean;
  onDelete: () => void;
}

export function CommentField({ comment: { anchor, text }, quoted, onDelete }: Props) {
  return (
    <div class="comment">
      {quoted && (
        <p class="quiet">
          <Exact text={[placeOf(anchor), anchor.quote?.trim()].filter(Boolean).join("\n")} />
        </p>
      )}
      <textarea
        aria-label={`Comment on ${placeOf(anchor)}`}
        rows={Math.min(10, Math.max(2, text.value.split("\n").length))}
        value={text.value}
        onInput={(event) => (text.value = event.currentTarget.value)}
      />
      <button type="button" class="plain" onClick={onDelete}>
        Delete
      </button>
    </div>
  );
}
