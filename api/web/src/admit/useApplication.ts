import { useEffect, useState } from "preact/hooks";
import { call, explain, Refusal } from "../api/client";
import type { Application } from "../api/schema.gen";
import { visible } from "../state/clock";
import { applicationKey, enter, ownName } from "./enter";
import { longPoll, pause } from "./waiting";

/** Keeps a code to show while the page is looked at, and signs in once someone has admitted it. */
export function useApplication(): { application?: Application; failure?: string } {
  const [state, setState] = useState<ReturnType<typeof useApplication>>({});
  const looking = visible.value;
  useEffect(() => {
    if (!looking) return;
    const stay = new AbortController();
    const left = () => stay.signal.aborted;
    const round = async () => {
      const body = { name: ownName(), token: localStorage.getItem(applicationKey) ?? undefined };
      const application = await call("apply", { body, bearer: null });
      const { token, admitted } = application;
      if (left()) return;
      if (admitted) {
        stay.abort();
        enter(token);
        return;
      }
      localStorage.setItem(applicationKey, token);
      setState({ application });
      await call("awaitAdmission", { body: { token }, bearer: null, signal: longPoll(stay.signal) });
    };
    const keepApplying = async () => {
      while (!left())
        await round().catch((failure: unknown) => {
          const expired = failure instanceof Refusal && failure.code === "not_found";
          if (!left()) setState(expired ? {} : { failure: explain(failure) });
          return pause();
        });
    };
    void keepApplying();
    return () => stay.abort();
  }, [looking]);
  return state;
}
