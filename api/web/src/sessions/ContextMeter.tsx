import type { Session } from "../api/schema.gen";
import { contextOf } from "./describe";

export function ContextMeter({ session }: { session: Session }) {
  const { context_used, context_window } = session;
  return (
    <span title={`Context used: ${contextOf(session)}`}>
      {context_used && context_window ? (
        <>
          <progress value={context_used} max={context_window} aria-hidden />{" "}
          {Math.round((100 * context_used) / context_window)}%<span class="spoken"> of context used</span>
        </>
      ) : context_used ? (
        contextOf(session)
      ) : (
        "context unknown"
      )}
    </span>
  );
}
