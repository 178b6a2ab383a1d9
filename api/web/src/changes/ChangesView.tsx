import { useCallback, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Changes } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { nameOf } from "../sessions/describe";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { workerOf } from "../state/machines";
import { choose, chosen, conversationLink, sessionLink } from "../state/route";
import { useFollow } from "../terminal/useFollow";
import { formatTime, formatWhole, plural } from "../text/format";
import { Exact, Words } from "../text/Text";
import { ChangedFile, linesAtOnce } from "./ChangedFile";
import { type DraftReview, reviewFor } from "./review";
import { SendReview } from "./SendReview";

const filesAtOnce = 100;
/** Files start open until they add up to this many lines. */
const openLines = 1500;

/** A session's diff. It is read again only on request, so that no line moves under a comment being written. */
export function ChangesView({ id }: { id: string }) {
  const live = sessions.value.get(id)?.value;
  const loadSession = useCallback(() => call("getSession", { params: { id } }), [id]);
  const { data: detail, failure: unknown } = useQuery(loadSession, live && [live.state, live.can].join());
  const session = live ?? detail;
  useFollow(id, detail);

  const uncommitted = chosen("uncommitted") !== "";
  const load = useCallback(
    async (_: unknown, signal: AbortSignal) => {
      const at = Date.now();
      return { ...(await call("getChanges", { params: { id, uncommitted }, signal })), at };
    },
    [id, uncommitted],
  );
  const { data, failure, reload } = useQuery(load);
  const review = session && may("sendReview", workerOf(session)) ? reviewFor(id) : undefined;

  return (
    <>
      <a class="back" href={unknown ? conversationLink(id) : sessionLink(id)} aria-keyshortcuts="Escape" data-global>
        ← {unknown ? "Conversation" : "Session"}
      </a>
      <div class="view-head">
        <h1>
          Changes
          {session && <Words text={`: ${nameOf(session)}`} />}
        </h1>
        <label class="toggle">
          <input type="checkbox" checked={uncommitted} onChange={() => choose("uncommitted", uncommitted ? "" : "1")} />
          Uncommitted only
        </label>
        <button type="button" onClick={reload}>
          Read again
        </button>
      </div>
      {failure && (
        <p class="failure" role="alert">
          <Words text={failure} />
        </p>
      )}
      {!data && !failure && <p class="quiet">Loading…</p>}
      {data && <Files changes={data} review={review} />}
      {session && review && (data?.files.length || review.written.length) ? (
        <SendReview session={session} caveat={detail?.send_caveat} review={review} />
      ) : null}
    </>
  );
}

interface FilesProps {
  changes: Changes & { at: number };
  review?: DraftReview;
  label?: string;
}

export function Files({ changes, review, label = "Files" }: FilesProps) {
  const { files, root, base, omitted, at } = changes;
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(filesAtOnce);
  const matching = files.filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()));
  const sum = (of: "added" | "removed") => formatWhole(files.reduce((total, file) => total + file[of], 0));
  let lines = 0;
  return (
    <section aria-label={label}>
      <div class="section-head">
        <p class="quiet">
          {files.length ? `${plural(files.length, "file")}, +${sum("added")} −${sum("removed")},` : "No changes"} in{" "}
          <Exact text={root} /> {base && `since ${base.slice(0, 8)},`} as of {formatTime(at)}
        </p>
        {files.length > 1 && (
          <div class="tools">
            <input
              type="search"
              aria-label="Filter files"
              aria-keyshortcuts="/"
              data-global
              placeholder="Filter"
              value={filter}
              onInput={(event) => setFilter(event.currentTarget.value)}
            />
          </div>
        )}
      </div>
      {matching.slice(0, limit).map((file) => {
        if (lines <= openLines) lines += file.patch?.split("\n", linesAtOnce).length ?? 0;
        return <ChangedFile key={file.path} file={file} review={review} startsOpen={lines <= openLines} />;
      })}
      {matching.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + 3 * filesAtOnce)}>
          {plural(matching.length - limit, "more file")}
        </button>
      )}
      {omitted && <p class="caution">Too many files have changed: {formatWhole(omitted)} more are left out.</p>}
    </section>
  );
}
