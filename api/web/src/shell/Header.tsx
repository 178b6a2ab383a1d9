import { call } from "../api/client";
import { token } from "../api/token";
import { useQuery } from "../api/useQuery";
import { stillUrl } from "../critter/sprites";
import { hasHardware } from "../devices/hardware";
import { inboxCount } from "../inbox/notices";
import { checkLink, lastHeard, link, restarting } from "../state/connection";
import {
  boardLink,
  devicesLink,
  evalLink,
  historyLink,
  newChatLink,
  route,
  systemLink,
  tasksLink,
  usageLink,
} from "../state/route";
import { theme, toggleTheme } from "../state/theme";
import { tasksInUse } from "../tasks/needs";
import { formatSoon, plural } from "../text/format";
import { Help } from "./Help";

export function Header() {
  return (
    <header>
      <div class="bar">
        <span class="brand">
          <img src={stillUrl("plain")} alt="" />
          <span>deckd</span>
        </span>
        {token.value && <Navigation />}
        <button
          type="button"
          class="icon theme"
          aria-label={`Switch to the ${theme.value === "dark" ? "light" : "dark"} theme`}
          onClick={toggleTheme}
        >
          <svg viewBox="0 0 16 16" aria-hidden>
            <circle cx="8" cy="8" r="6" fill="none" stroke="currentColor" stroke-width="1.5" />
            <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
          </svg>
        </button>
        {token.value && <Help />}
      </div>
      <div role="alert">{link.value === "offline" && <Offline />}</div>
    </header>
  );
}

const loadStatus = () => call("status");

function Navigation() {
  const { view } = route.value;
  const problems = useQuery(loadStatus, view).data?.problems.length;
  const inTasks = view === "tasks" || view === "task";
  return (
    <nav aria-label="Views">
      <a href={boardLink} aria-current={view === "board" && "page"} aria-keyshortcuts="b" data-global>
        Board {inboxCount.value > 0 && <Count label={`${inboxCount.value} in the inbox`} count={inboxCount.value} />}
      </a>
      {(tasksInUse.value || inTasks) && (
        <a href={tasksLink} aria-current={inTasks && "page"} aria-keyshortcuts="w" data-global>
          Tasks
        </a>
      )}
      <a href={newChatLink} aria-current={view === "chat" && "page"} aria-keyshortcuts="i" data-global>
        Chat
      </a>
      <a href={usageLink} aria-current={view === "usage" && "page"} aria-keyshortcuts="u" data-global>
        Usage
      </a>
      <a
        href={evalLink()}
        aria-current={(view === "eval" || view === "episode") && "page"}
        aria-keyshortcuts="g"
        data-global
      >
        Eval
      </a>
      <a href={historyLink} aria-current={view === "history" && "page"} aria-keyshortcuts="h" data-global>
        History
      </a>
      {(hasHardware.value || view === "devices") && (
        <a href={devicesLink} aria-current={view === "devices" && "page"}>
          Devices
        </a>
      )}
      <a href={systemLink} aria-current={view === "system" && "page"}>
        System {problems ? <Count label={plural(problems, "problem")} count={problems} /> : null}
      </a>
    </nav>
  );
}

function Count({ label, count }: { label: string; count: number }) {
  return (
    <span class="count" role="img" aria-label={label}>
      {count}
    </span>
  );
}

function Offline() {
  if (restarting.value) return <p class="offline">Restarting…</p>;
  return (
    <p class="offline">
      <span>
        <strong>Offline.</strong>{" "}
        {lastHeard.value ? `This is how things stood at ${formatSoon(lastHeard.value)}.` : "deckd cannot be reached."}{" "}
        Reconnecting…
      </span>
      <button type="button" class="link" onClick={checkLink}>
        Try now
      </button>
    </p>
  );
}
