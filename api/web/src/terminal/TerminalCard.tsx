import { signal } from "@preact/signals";
import { useCallback, useState } from "preact/hooks";
import type { Session } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { StillScreen } from "./StillScreen";

type Shown = "live" | "text" | "hidden";

const names: Record<Shown, string> = { live: "Live", text: "Text", hidden: "Hidden" };

/** Whoever hides one live terminal has no wish for the next. */
const liveHidden = signal(false);

const loadLive = () => import("./LiveTerminal");

/** A session's terminal: live where it is deckd's own, and as still text wherever deckd can read it. */
export function TerminalCard({ session }: { session: Session }) {
  const attachable = session.can.includes("attach");
  const [chosen, setChosen] = useState<Shown>();
  // Across /clear a terminal is for a moment without a session, so only the terminal can say that it has gone.
  const [open, setOpen] = useState(attachable);
  const onGone = useCallback(() => setOpen(false), []);
  if (attachable && !open) setOpen(true);

  const offered: Shown[] = open ? ["live", "text", "hidden"] : ["text", "hidden"];
  const shown = offered.find((one) => one === chosen) ?? (open && !liveHidden.value ? "live" : "hidden");
  if (!session.can.includes("peek") && shown !== "live") return null;
  const choose = (one: Shown) => {
    if (open) liveHidden.value = one === "hidden";
    setChosen(one);
  };
  return (
    <section class="card terminal-card" aria-labelledby="terminal-title">
      <div class="title">
        <h2 id="terminal-title">Terminal</h2>
        <div class="segments" role="group" aria-label="Show the terminal">
          {offered.map((one) => (
            <button key={one} type="button" aria-pressed={one === shown} onClick={() => choose(one)}>
              {names[one]}
            </button>
          ))}
        </div>
      </div>
      {shown === "live" && <Live session={session} onGone={onGone} />}
      {shown === "text" && <StillScreen session={session} />}
    </section>
  );
}

function Live(props: { session: Session; onGone: () => void }) {
  const { data, failure } = useQuery(loadLive);
  if (data) return <data.LiveTerminal {...props} />;
  return failure ? <p class="failure">The terminal did not load. Reload the page.</p> : <p class="quiet">Loading…</p>;
}
