import { useCallback, useLayoutEffect, useRef } from "preact/hooks";
import { call } from "../api/client";
import type { Session } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { formatTime } from "../text/format";
import { Words } from "../text/Text";

const scrollback = 1000;

/** A terminal's text with what has scrolled away, read again when the session changes its state. */
export function StillScreen({ session: { id, since } }: { session: Session }) {
  const load = useCallback(async () => {
    const { text } = await call("peekSession", { params: { id, scrollback } });
    return { text: text.trimEnd(), at: Date.now() };
  }, [id]);
  const { data, failure, reload } = useQuery(load, since);
  const frame = useRef<HTMLPreElement>(null);
  const read = data !== undefined;
  useLayoutEffect(() => frame.current?.scrollTo(0, frame.current.scrollHeight), [read]);
  return (
    <>
      <div class="actions">
        <button type="button" onClick={reload}>
          Read again
        </button>
        {data && <p class="quiet">As of {formatTime(data.at)}.</p>}
      </div>
      {failure && (
        <p class="failure" role="alert">
          <Words text={failure} />
        </p>
      )}
      {data && (
        <div class="console">
          <pre ref={frame} role="group" aria-label="Screen as text" tabIndex={0}>
            <Words text={data.text} />
          </pre>
        </div>
      )}
    </>
  );
}
