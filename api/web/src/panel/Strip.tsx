import { computed } from "@preact/signals";
import { nameOf, toneOf } from "../sessions/describe";
import { liveSessions } from "../state/board";
import { lastHeard, link, restarting } from "../state/connection";
import { warn } from "../state/messages";
import { boardLink, choose } from "../state/route";
import { formatSoon } from "../text/format";
import { Words } from "../text/Text";
import { closeSession } from "./OpenSession";
import { useFullScreen } from "./screen";

/** The one that has waited longest comes first. */
const needy = computed(() =>
  liveSessions.value
    .filter((session) => toneOf(session) === "waiting")
    .sort((a, b) => Date.parse(a.since) - Date.parse(b.since)),
);

const counted = { error: "failed", done: "done", working: "working", unreachable: "unreachable" };

const calmNews = computed(() => {
  const tones = liveSessions.value.map(toneOf);
  const counts = Object.entries(counted).flatMap(([tone, word]) => {
    const count = tones.filter((each) => each === tone).length;
    return count ? [`${count} ${word}`] : [];
  });
  return counts.join(" · ") || "No session needs you";
});

/** Says who needs you, above the grid and above an open session. */
export function Strip({ open }: { open: string }) {
  const full = useFullScreen();
  const toggle = () => (full ? document.exitFullscreen() : document.documentElement.requestFullscreen());
  return (
    <div class="panel-strip">
      {open && (
        <button type="button" aria-label="All sessions" aria-keyshortcuts="Escape" data-global onClick={closeSession}>
          <Icon path="M10 3 5 8l5 5" />
        </button>
      )}
      {link.value === "offline" ? <Lost /> : <News open={open} />}
      {document.fullscreenEnabled && !open && (
        <button
          type="button"
          class="plain"
          aria-label={full ? "Leave full screen" : "Full screen"}
          onClick={() => void toggle().catch(() => warn("This browser refuses full screen."))}
        >
          <Icon path={full ? "M6 2v4H2M10 2v4h4M6 14v-4H2M10 14v-4h4" : "M2 6V2h4M14 6V2h-4M2 10v4h4M14 10v4h-4"} />
        </button>
      )}
      {!full && !open && (
        <a class="button" href={boardLink} aria-label="Leave the panel">
          <Icon path="m3 3 10 10M13 3 3 13" />
        </a>
      )}
    </div>
  );
}

function Lost() {
  const since = lastHeard.value ? ` since ${formatSoon(lastHeard.value)}` : "";
  return (
    <p class="news unheard" role="alert">
      {restarting.value ? "deckd is restarting…" : `No link to deckd${since}`}
    </p>
  );
}

function News({ open }: { open: string }) {
  const others = needy.value.filter(({ id }) => id !== open);
  const [first] = others;
  if (!first) return <p class="news quiet">{needy.value.length > 0 ? "Only this one needs you" : calmNews}</p>;
  const more = others.length < needy.value.length ? " more" : "";
  const count = `${others.length}${more} ${others.length > 1 ? "need" : "needs"} you`;
  // Above an open request, another session's name would read as its heading.
  return (
    <button type="button" class={`news ${open ? "next" : "needy"}`} onClick={() => choose("session", first.id)}>
      <Words text={open ? `${count} ›` : `${count}: ${nameOf(first)}`} />
    </button>
  );
}

function Icon({ path }: { path: string }) {
  return (
    <svg viewBox="0 0 16 16" aria-hidden>
      <path d={path} fill="none" stroke="currentColor" stroke-width="1.5" />
    </svg>
  );
}
