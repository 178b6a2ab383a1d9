import { now } from "../state/clock";
import { lastHeard, link } from "../state/connection";
import { Age } from "../text/Age";
import { formatAge } from "../text/format";

/** How long a card has stood as it does. Offline that is unknown, so it says how old the card itself is. */
export function CardAge({ at }: { at: string }) {
  if (link.value !== "offline" || !lastHeard.value) return <Age at={at} />;
  const age = formatAge(now.value - lastHeard.value);
  return <span class="age outdated">{age === "now" ? "<1m" : age} old</span>;
}
