import { computed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Session } from "../api/schema.gen";
import { requests } from "../state/board";
import { Exact, Words } from "../text/Text";
import { reasonOf } from "./describe";

const oldestRequests = computed(
  () => new Map([...requests.value.open.values()].reverse().map((request) => [request.session, request])),
);

/** One line on what a session asks for, runs, or stopped for. */
export function Doing({ session }: { session: Session }) {
  const { id } = session;
  const asked = useMemo(() => computed(() => oldestRequests.value.get(id)), [id]).value;
  if (asked?.kind === "plan") return <Line name="Plan" words="awaits your approval" />;
  if (asked?.kind === "question") return <Line name="Question" words={asked.summary} />;
  if (asked?.kind === "dialog") return <Line name="Dialog" words={asked.summary} />;
  if (asked)
    return <Line name={asked.subagent ? `${asked.subagent}: ${asked.tool}` : asked.tool} code={asked.summary} />;
  const retrying = session.state === "working" && session.reason;
  if (session.tool && !retrying) return <Line name={session.tool} code={session.tool_summary} />;
  const reason = reasonOf(session);
  return reason ? <Line words={reason} /> : null;
}

function Line({ name, code, words }: { name?: string; code?: string; words?: string }) {
  return (
    <p class="doing">
      {name && (
        <strong>
          <Words text={name} />{" "}
        </strong>
      )}
      {code && <Exact text={code} />}
      {words && <Words text={words} />}
    </p>
  );
}
