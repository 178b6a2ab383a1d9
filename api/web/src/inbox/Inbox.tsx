import { computed } from "@preact/signals";
import { useState } from "preact/hooks";
import { sessions } from "../state/board";
import { workerOf, workers } from "../state/machines";
import { neededTasks } from "../tasks/needs";
import { views } from "../tasks/views";
import { plural } from "../text/format";
import { entries, type Entry, holdStill } from "./entries";
import { NoticeCard } from "./NoticeCard";
import { inboxCount, shownNotices } from "./notices";
import { RequestCard } from "./RequestCard";

// Enough to work on, and few enough that the sessions stay within reach.
const firstRequests = 6;
const firstNotices = 4;
const step = 20;

const away = computed(
  () => new Set([...workers.value.values()].filter(({ reachable }) => !reachable).map(({ name }) => name)),
);

/** The requests of machines that are out of reach must not fill the few places. */
function answerableFirst(all: Entry[], away: Set<string>): Entry[] {
  if (away.size === 0 || all.length <= firstRequests) return all;
  const stuck = ({ brief }: Entry) => Number(away.has(workerOf(sessions.peek().get(brief.session)?.peek())));
  return all.toSorted((a, b) => stuck(a) - stuck(b));
}

export function Inbox() {
  const [requestLimit, setRequestLimit] = useState(firstRequests);
  const [noticeLimit, setNoticeLimit] = useState(firstNotices);
  const [taskLimit, setTaskLimit] = useState(firstRequests);
  const tasks = neededTasks.value;
  const TaskNotice = views.value?.TaskNotice;
  const ordered = answerableFirst(entries.value, away.value);
  const empty = entries.value.length + tasks.length + shownNotices.value.length === 0;
  return (
    <section
      class="inbox"
      aria-labelledby="inbox-title"
      onPointerMove={holdStill}
      onPointerDown={holdStill}
      onKeyDown={holdStill}
    >
      <div class="section-head">
        <h2 id="inbox-title">Inbox</h2>
        <p class="quiet">{empty ? "Nothing needs you." : `${inboxCount.value} for you`}</p>
      </div>
      {ordered.slice(0, requestLimit).map((entry) => (
        <RequestCard key={entry.brief.id} entry={entry} />
      ))}
      <More
        hidden={entries.value.length - requestLimit}
        noun="more request"
        onClick={() => setRequestLimit(requestLimit + step)}
      />
      {TaskNotice && tasks.length > 0 && (
        <div class="notices">
          {tasks.slice(0, taskLimit).map((task) => (
            <TaskNotice key={`${task.id} ${task.needs_at ?? ""}`} task={task} />
          ))}
        </div>
      )}
      <More hidden={tasks.length - taskLimit} noun="more task" onClick={() => setTaskLimit(taskLimit + step)} />
      {shownNotices.value.length > 0 && (
        <div class="notices">
          {shownNotices.value.slice(0, noticeLimit).map((session) => (
            <NoticeCard key={`${session.id} ${session.since}`} session={session} />
          ))}
        </div>
      )}
      <More
        hidden={shownNotices.value.length - noticeLimit}
        noun="more notice"
        onClick={() => setNoticeLimit(noticeLimit + step)}
      />
    </section>
  );
}

function More({ hidden, noun, onClick }: { hidden: number; noun: string; onClick: () => void }) {
  if (hidden <= 0) return null;
  return (
    <button type="button" class="more" onClick={onClick}>
      {plural(hidden, noun)}
    </button>
  );
}
