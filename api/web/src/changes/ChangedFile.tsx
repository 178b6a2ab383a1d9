import { useId, useMemo, useState } from "preact/hooks";
import type { FileChange } from "../api/schema.gen";
import { formatWhole, plural } from "../text/format";
import { Exact } from "../text/Text";
import { CommentField } from "./CommentField";
import { type Line, linesOf } from "./patch";
import { type Anchor, type DraftComment, type DraftReview, sameAnchor } from "./review";

export const linesAtOnce = 500;
/** A minified file is one line. */
const longestLine = 2000;

interface Props {
  file: FileChange;
  /** Given where this browser may comment. */
  review?: DraftReview;
  startsOpen: boolean;
}

export function ChangedFile({ file, review, startsOpen }: Props) {
  const { path, old_path, status, added, removed, binary, clipped } = file;
  const comments = review?.comments.value.filter(({ anchor }) => anchor.path === path) ?? [];
  const [open, setOpen] = useState(startsOpen || comments.length > 0);
  const heading = useId();
  return (
    <article class="card file" aria-labelledby={heading} tabIndex={-1} data-item>
      <h2>
        <button type="button" aria-expanded={open} aria-keyshortcuts="o" onClick={() => setOpen(!open)}>
          <span id={heading} class="grow">
            <Exact text={old_path ? `${old_path} → ${path}` : path} />
          </span>
          {status !== "modified" && <span class="tag">{status}</span>}
          {comments.length > 0 && <span class="quiet">{plural(comments.length, "comment")}</span>}
          {added > 0 && <span class="done state">+{formatWhole(added)}</span>}
          {removed > 0 && <span class="error state">−{formatWhole(removed)}</span>}
        </button>
      </h2>
      {open && <Patch file={file} review={review} comments={comments} />}
      {open && binary && <p class="quiet">It is binary, or over 2 MiB.</p>}
      {open && clipped && <p class="quiet">The rest is too large to show.</p>}
    </article>
  );
}

function Patch({ file, review, comments }: Omit<Props, "startsOpen"> & { comments: DraftComment[] }) {
  const { path, patch } = file;
  const lines = useMemo(() => (patch ? linesOf(patch) : []), [patch]);
  const [limit, setLimit] = useState(linesAtOnce);
  const unplaced = new Set(comments);
  const first = lines.find(({ number }) => number);

  const write = (anchor: Anchor) => (event: Event) => {
    const row = (event.currentTarget as HTMLElement).closest(".row");
    review?.add(anchor);
    // The field is drawn in a microtask that is already queued.
    queueMicrotask(() => row?.querySelector("textarea")?.focus());
  };
  const fieldAt = (anchor: Anchor) => {
    const comment = comments.find((one) => sameAnchor(one.anchor, anchor));
    if (!comment) return null;
    unplaced.delete(comment);
    const onDelete = () => {
      document.activeElement?.closest(".row")?.querySelector("button")?.focus();
      review?.remove(comment);
    };
    return <CommentField comment={comment} onDelete={onDelete} />;
  };
  const row = (line: Line) => {
    const { kind, number } = line;
    const text = line.text.length > longestLine ? `${line.text.slice(0, longestLine)}…` : line.text;
    const anchor: Anchor = { path, line: number, old: kind === "removed" || undefined, quote: text.slice(1) };
    return (
      <div key={number && `${kind} ${number}`} class={`row ${kind}`}>
        {review && number ? (
          <button
            type="button"
            class="number"
            tabIndex={line === first ? 0 : -1}
            aria-label={`Comment on ${anchor.old ? "removed " : ""}line ${number}`}
            onClick={write(anchor)}
          >
            {number}
          </button>
        ) : (
          <span class="number">{number}</span>
        )}
        <Exact text={text.replace(/\r$/, "")} />
        {number && fieldAt(anchor)}
      </div>
    );
  };

  return (
    <div class="patch" onKeyDown={stepByArrow}>
      {lines.slice(0, limit).map(row)}
      {lines.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + 2 * linesAtOnce)}>
          {plural(lines.length - limit, "more line")}
        </button>
      )}
      {review && (
        <div class="row whole">
          <button type="button" class="link" onClick={write({ path })}>
            Comment on the file
          </button>
          {fieldAt({ path })}
        </div>
      )}
      {Array.from(unplaced, (comment) => (
        <CommentField comment={comment} quoted onDelete={() => review?.remove(comment)} />
      ))}
    </div>
  );
}

/** A file's lines are one stop for Tab. */
function stepByArrow(event: KeyboardEvent) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const numbers = step ? [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("button.number")] : [];
  const at = numbers.indexOf(event.target as HTMLElement);
  if (!step || at < 0) return;
  event.preventDefault();
  numbers[at + step]?.focus();
}
