import { useCallback } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { describe, entries, holdStill } from "../inbox/entries";
import { inboxCount } from "../inbox/notices";
import { RequestCard } from "../inbox/RequestCard";
import { requests } from "../state/board";
import { link } from "../state/connection";
import { boardLink, sessionLink } from "../state/route";
import { Exact, Words } from "../text/Text";

/** Where a notification leads: one request, or what became of it. */
export function RequestView({ id }: { id: string }) {
  const entry = entries.value.find(({ brief }) => brief.id === id);
  const others = inboxCount.value - Number(requests.value.open.has(id));
  return (
    <>
      <a class="back" href={boardLink} aria-keyshortcuts="Escape" data-global>
        ← Board{others > 0 && ` · ${others} more for you`}
      </a>
      <h1 class="spoken">Request</h1>
      <section
        class="inbox"
        aria-labelledby="linked-title"
        onPointerMove={holdStill}
        onPointerDown={holdStill}
        onKeyDown={holdStill}
      >
        <h2 id="linked-title" class="spoken">
          From the inbox
        </h2>
        {entry ? <RequestCard entry={entry} /> : <Settled id={id} />}
      </section>
    </>
  );
}

function Settled({ id }: { id: string }) {
  const load = useCallback(() => call("getRequest", { params: { id } }), [id]);
  const { data: request, failure } = useQuery(load, requests.value);
  if (!request || request.status === "open") {
    const waiting = link.value === "offline" ? "This request appears as soon as deckd answers." : "Loading…";
    return (
      <p class={failure ? "failure" : "quiet"}>
        <Words text={failure ?? waiting} />
      </p>
    );
  }
  return (
    <div class="card">
      <h3>
        <Words text={describe(request)} />
      </h3>
      <pre class={request.command ? "command" : ""}>
        <Exact text={request.summary || request.tool} />
      </pre>
      <a href={sessionLink(request.session)}>Open its session</a>
    </div>
  );
}
