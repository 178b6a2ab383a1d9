import type { Event, Kind } from "../api/schema.gen";
import { progressOf, statuses } from "../send/describe";
import { Clamp } from "../text/Clamp";
import { formatDuration, formatMoment, formatTime } from "../text/format";
import { Markdown } from "../text/Markdown";
import { Exact, Words } from "../text/Text";
import { findings } from "./describe";
import type { Row } from "./rows";

const labels: Record<Kind, string> = {
  start: "Started",
  prompt: "Prompt",
  wake: "Woke up",
  tool_start: "Tool",
  tool_run: "Tool",
  tool_end: "Tool",
  refused: "Refused",
  request: "Asked",
  answer: "Answered",
  withdrawn: "Withdrawn",
  expired: "Expired",
  released: "Released",
  resolved: "Settled",
  message: "Message",
  reply: "Reply",
  error: "Error",
  interrupt: "Interrupted",
  subagent_start: "Delegated",
  subagent_end: "Returned",
  compact_start: "Compacting",
  compact_end: "Compacted",
  status: "Status",
  facts: "Facts",
  stop: "Stop",
  budget: "Budget",
  watchdog: "Stall over",
  rename: "Renamed",
  forget: "Removed",
  pin: "Pinned",
  succeeded: "Handed on",
  chat: "Agent stopped",
  send_now: "Sent now",
  seen: "Seen",
  gap: "Events lost",
  set_aside: "Set aside",
  end: "Ended",
};

const decisions = { allow: "Allowed", deny: "Denied", release: "Released" };

function labelOf({ kind, call, answer, message, finding }: Event): string {
  if (finding) return findings[finding];
  if (kind === "message" && message && !message.text) return statuses[message.status];
  if (kind === "answer" && answer && !answer.answers) return decisions[answer.decision];
  return (kind.startsWith("tool_") && call?.tool) || labels[kind];
}

export function TimelineRow({ event, end, about, running, day }: Row & { day?: string }) {
  const { kind, at, call, request, answer, subagent, message, status, by } = event;
  const code = message ? undefined : (request?.summary ?? about ?? call?.summary);
  const text = event.text || end?.text || (message && (message.text ?? about));
  const notes = [
    subagent?.name,
    message ? progressOf(message) : status,
    message?.steer && "steers the turn",
    kind === "resolved" && answer && decisions[answer.decision].toLowerCase(),
    by && `by ${by}`,
    answer?.always && "always",
    answer?.grant && "with a wider grant",
    answer?.reason,
    answer?.answers?.map((given) => given.join(", ")).join("; "),
    request?.danger && "dangerous",
    event.body_expired && "details expired",
  ].filter(Boolean);
  return (
    <li class="event" data-kind={kind}>
      {day && <p class="day">{day}</p>}
      <time class="quiet" dateTime={at} title={formatMoment(at)}>
        {formatTime(at)}
      </time>
      <span class="label">
        <Words text={labelOf(event)} />
      </span>
      <div class="detail">
        {code && (
          <p class="code">
            <Exact text={code} />
          </p>
        )}
        {answer?.command && (
          <p>
            edited to <Exact text={answer.command} />
          </p>
        )}
        {notes.length > 0 && (
          <p class="quiet">
            <Words text={notes.join(" · ")} />
          </p>
        )}
        {text && <Clamp whole="all">{kind === "reply" ? <Markdown text={text} /> : <Words text={text} />}</Clamp>}
      </div>
      {kind.startsWith("tool_") && (
        <span class={`result ${end?.call?.result ?? ""}`}>{resultOf({ event, end, running })}</span>
      )}
    </li>
  );
}

function resultOf({ event, end, running }: Row): string {
  if (!end) return running ? "in progress" : "no result";
  if (end.call?.result === "not_run") return "not run";
  const millis =
    end.call?.millis ?? (end === event ? undefined : Math.max(0, Date.parse(end.at) - Date.parse(event.at)));
  const took = millis === undefined ? "" : formatDuration(millis);
  return end.call?.result === "failed" ? `failed ${took}` : took;
}
