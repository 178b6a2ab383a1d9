import { call, newKey } from "../api/client";
import type { Session } from "../api/schema.gen";
import { nameOf } from "../sessions/describe";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { attempt, say } from "../state/messages";
import { drag } from "./drag";

/** Under a filter, a card's neighbours are not the board's, so a move names the card whose place it takes. */
function moveTo(session: Session, target: Element | null | undefined) {
  const position = [...sessions.peek().keys()].indexOf(target?.getAttribute("data-session") ?? "") + 1;
  if (position === 0) return;
  const moved = call("moveSession", { params: { id: session.id }, body: { position }, key: newKey() });
  attempt(moved.then(() => say(`Moved ${nameOf(session)} to position ${position}.`)));
}

/** Moves a card by Shift+J and Shift+K, or by the arrow keys on its grip. */
export function moveByKey(session: Session, event: KeyboardEvent) {
  const card = event.currentTarget as HTMLElement;
  const arrow = event.target instanceof Element && event.target.matches(".grip") ? event.key : "";
  const earlier = (event.shiftKey && event.key === "K") || arrow === "ArrowUp" || arrow === "ArrowLeft";
  const later = (event.shiftKey && event.key === "J") || arrow === "ArrowDown" || arrow === "ArrowRight";
  if (earlier === later || event.ctrlKey || event.metaKey || event.altKey || !may("moveSession")) return;
  event.preventDefault();
  moveTo(session, earlier ? card.previousElementSibling : card.nextElementSibling);
}

export function Grip({ session }: { session: Session }) {
  return (
    <button
      type="button"
      class="icon grip"
      aria-label={`Move ${nameOf(session)}`}
      title="Drag, or press the arrow keys"
      onPointerDown={(event) => drag(event, (target) => moveTo(session, target))}
      // Otherwise Chromium takes a quick drag for a fling, which swallows the next tap.
      onTouchStart={(event) => event.preventDefault()}
    >
      <svg viewBox="0 0 16 16" aria-hidden>
        <path
          d="M5.5 3h0M10.5 3h0M5.5 8h0M10.5 8h0M5.5 13h0M10.5 13h0"
          stroke="currentColor"
          stroke-width="2.4"
          stroke-linecap="round"
        />
      </svg>
    </button>
  );
}
