import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Session } from "../api/schema.gen";
import { holds } from "../state/access";
import { visible } from "../state/clock";
import { online } from "../state/connection";
import { workerOf } from "../state/machines";
import { Words } from "../text/Text";
import { attach } from "./attach";
import { Keys } from "./Keys";
import { Screen } from "./screen";

const firstRetry = 250;
const slowestRetry = 5000;

interface Props {
  /** It may change, as at /clear, while the terminal stays. */
  session: Session;
  /** The terminal has closed, and nobody types into what is left. */
  onGone: () => void;
}

export function LiveTerminal({ session, onGone }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const toggle = useRef<HTMLButtonElement>(null);
  const [screen, setScreen] = useState<Screen>();
  const [typing, setTyping] = useState(false);
  const [fit, setFit] = useState(false);
  const fitted = typing && fit;

  useLayoutEffect(() => {
    if (!frame.current) return;
    const opened = new Screen(frame.current, () => {
      setTyping(false);
      toggle.current?.focus();
    });
    setScreen(opened);
    return () => opened.close();
  }, []);
  useLayoutEffect(() => {
    if (!screen) return;
    screen.typing = typing;
    screen.fit(fitted);
    if (typing) screen.terminal.focus();
  }, [screen, typing, fitted]);

  const { live, reason } = useLink(screen, session, typing, fitted);
  const closed = !live && !session.can.includes("attach");
  // A terminal that vanished while someone types would turn the next letters into shortcuts.
  useEffect(() => (closed && !typing ? onGone() : undefined), [closed, typing, onGone]);

  let status = typing ? "Typing. Ctrl+] stops." : "View only.";
  if (closed) status = "The terminal has closed.";
  else if (!live) status = `Connecting…${reason && ` (${reason})`}${typing ? " Keys are not sent." : ""}`;
  return (
    <>
      <div class="actions">
        {holds("act", workerOf(session)) && (
          <button
            ref={toggle}
            type="button"
            class={typing ? "primary" : ""}
            aria-keyshortcuts={typing ? undefined : "`"}
            data-global
            onClick={() => setTyping(!typing)}
          >
            {typing ? "Stop typing" : "Type"}
          </button>
        )}
        {typing && (
          <label class="toggle">
            <input type="checkbox" checked={fit} onChange={() => setFit(!fit)} /> Fit to this window
          </label>
        )}
        <p class="quiet" role="status" aria-label="Terminal">
          <Words text={status} />
        </p>
      </div>
      <div class={`console ${typing ? "typing" : ""} ${live ? "" : "stale"}`}>
        <div ref={frame} class={fitted ? "fitted" : ""} role="group" aria-label="Screen" tabIndex={typing ? -1 : 0} />
      </div>
      {typing && screen && <Keys terminal={screen.terminal} />}
    </>
  );
}

/** Keeps a screen attached for as long as someone may be looking. */
function useLink(screen: Screen | undefined, session: Session, typing: boolean, fitted: boolean) {
  const [state, setState] = useState({ live: false, reason: "" });
  const latest = useRef(session);
  latest.current = session;
  const wanted = online.value && (visible.value || typing);
  // Before the next paint, so that the status never says "Typing" over a link that takes no keys.
  useLayoutEffect(() => {
    if (!screen || !wanted) return;
    let delay = firstRetry;
    let timer: number | undefined;
    let detach: (() => void) | undefined;
    const onLive = () => {
      delay = firstRetry;
      setState({ live: true, reason: "" });
    };
    const onLost = (reason: string) => {
      setState({ live: false, reason });
      timer = setTimeout(connect, delay);
      delay = Math.min(delay * 2, slowestRetry);
    };
    const connect = () => {
      detach?.();
      const { id, can } = latest.current;
      if (can.includes("attach")) detach = attach(screen, { session: id, typing, fitted, onLive, onLost });
      else onLost("");
    };
    connect();
    return () => {
      clearTimeout(timer);
      detach?.();
      setState({ live: false, reason: "" });
    };
  }, [screen, wanted, typing, fitted]);
  return state;
}
