import type { Session } from "../api/schema.gen";
import { entries, holdStill } from "../inbox/entries";
import { RequestCard } from "../inbox/RequestCard";
import { usageLink } from "../state/route";
import { Words } from "../text/Text";
import { watchdogOf } from "./describe";

/** What the watchdog and the budgets have against a session. */
export function Warnings({ session }: { session: Session }) {
  return (
    <>
      {session.watchdog && (
        <p class="caution">
          <strong>{watchdogOf(session)}.</strong> <Words text={session.watchdog_note ?? ""} />
        </p>
      )}
      {session.budget && (
        <p class={session.budget === "exceeded" ? "failure" : "caution"}>
          <Words text={session.budget_note ?? ""} /> <a href={usageLink}>Budgets</a>
        </p>
      )}
    </>
  );
}

/** One session's part of the inbox. */
export function Requests({ id }: { id: string }) {
  const asked = entries.value.filter(({ brief }) => brief.session === id);
  if (asked.length === 0) return null;
  return (
    <section
      class="inbox"
      aria-labelledby="asked-title"
      onPointerMove={holdStill}
      onPointerDown={holdStill}
      onKeyDown={holdStill}
    >
      <h2 id="asked-title" class="spoken">
        Requests
      </h2>
      {asked.map((entry) => (
        <RequestCard key={entry.brief.id} entry={entry} />
      ))}
    </section>
  );
}
