import { useEffect, useMemo, useState } from "preact/hooks";
import { online } from "../state/connection";
import { explain } from "./client";

const pause = 200;

export interface Query<T> {
  data?: T;
  /** The newest result, even of an earlier `load`. */
  latest?: T;
  failure?: string;
  reload: () => void;
}

/**
 * Loads again whenever `version` changes or the link returns. Calls never overlap, and a burst of
 * changes costs one more. `load` gets its last result, and must keep its identity between renders.
 * Its signal aborts once another `load` takes its place, the view closes or the link drops.
 */
export function useQuery<T>(
  load: (last: T | undefined, signal: AbortSignal) => Promise<T>,
  version?: unknown,
): Query<T> {
  const [state, setState] = useState<{ from?: unknown; data?: T; failure?: string }>({});
  const { reload, cancel } = useMemo(() => {
    let data: T | undefined;
    let asked = 0;
    let served = 0;
    let wanted = new AbortController();
    const run = async () => {
      while (served < asked) {
        const serving = asked;
        const { signal } = wanted;
        try {
          const loaded = await load(data, signal);
          if (!signal.aborted) setState({ from: load, data: (data = loaded) });
        } catch (failure) {
          if (!signal.aborted) setState({ from: load, data, failure: explain(failure) });
        }
        await new Promise((resolve) => setTimeout(resolve, pause));
        served = serving;
      }
    };
    const reload = () => {
      if (wanted.signal.aborted) wanted = new AbortController();
      if (asked++ === served) void run();
    };
    return { reload, cancel: () => wanted.abort() };
  }, [load]);
  const connected = online.value;
  useEffect(() => (connected ? cancel : undefined), [cancel, connected]);
  useEffect(() => {
    if (connected) reload();
  }, [reload, version, connected]);
  const { from, data, failure } = state;
  return from === load ? { data, latest: data, failure, reload } : { latest: data, reload };
}
