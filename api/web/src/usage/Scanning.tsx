import { useEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import type { IndexStatus } from "../api/schema.gen";
import { online } from "../state/connection";
import { formatBytes } from "../text/format";

const every = 300;

/** Stands in for an answer that waits on a scan. One that comes soon costs no request and shows nothing. */
export function Scanning() {
  const [status, setStatus] = useState<IndexStatus>();
  const connected = online.value;
  useEffect(() => {
    if (!connected) return;
    // The call that this waits beside reports any failure.
    const timer = setTimeout(() => void call("index").then(setStatus, () => undefined), every);
    return () => clearTimeout(timer);
  }, [status, connected]);
  return <div class="scanning">{status && (isScanning(status) ? <Scan status={status} /> : <p>Loading…</p>)}</div>;
}

export const isScanning = ({ usage, text }: IndexStatus) => usage.running || text.running;

export function Scan({ status: { usage, text } }: { status: IndexStatus }) {
  const { done, total } = usage.running ? usage : text;
  return (
    <label class="meter">
      <span>
        {usage.running ? "Counting usage" : "Indexing history"}: {formatBytes(done)} of {formatBytes(total)}
      </span>
      <progress value={done} max={total || 1} />
    </label>
  );
}
