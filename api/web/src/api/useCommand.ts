import { useRef, useState } from "preact/hooks";
import { explain, newKey, Refusal } from "./client";

export interface Command {
  running: boolean;
  failure: string;
  /** A try that follows one of unknown outcome gets the same key, so the two count once. */
  run: (command: (key: string) => Promise<unknown>) => void;
}

/** Runs one command at a time, for a control that shows how it went. */
export function useCommand(): Command {
  const [state, setState] = useState({ running: false, failure: "" });
  const unsure = useRef<string>();
  const settle = async (command: (key: string) => Promise<unknown>) => {
    setState({ running: true, failure: "" });
    try {
      await command((unsure.current ??= newKey()));
      unsure.current = undefined;
      setState({ running: false, failure: "" });
    } catch (failure) {
      if (failure instanceof Refusal) unsure.current = undefined;
      setState({ running: false, failure: explain(failure) });
    }
  };
  return { ...state, run: (command) => void (state.running || settle(command)) };
}
