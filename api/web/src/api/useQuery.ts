import { useEffect, useMemo, useState } from "preact/hooks";
import { online } from "../state/connection";
import { explain } from "./client";

const pause = 200;

export interface Query<T> {
  data?: T;
  failure?: string;
  reload: () => void;
}

/**
 * Loads again whenever `version` changes or the link returns. Calls never overlap, and a burst of
 * changes costs one more. `load` gets its last result, and must keep its identity between renders.
 */
export function useQuery<T>(load: (last: T | undefined) => Promise<T>, version?: unknown): Query<T> {
  const [state, setState] = useState<{ from?: unknown; data?: T; failure?: string }>({});
  const reload = useMemo(() => {
    let data: T | undefined;
    let asked = 0;
    let served = 0;
    const run = async () => {
      while (served < asked) {
        const serving = asked;
        try {
          data = await load(data);
          setState({ from: load, data });
        } catch (failure) {
          setState({ from: load, data, failure: explain(failure) });
        }
        await new Promise((resolve) => setTimeout(resolve, pause));
        served = serving;
      }
    };
    return () => {
      if (asked++ === served) void run();
    };
  }, [load]);
  const connected = online.value;
  useEffect(() => {
    if (connected) reload();
  }, [reload, version, connected]);
  return state.from === load ? { data: state.data, failure: state.failure, reload } : { reload };
}
