import { formatDollars } from "../text/format";
import { Words } from "../text/Text";

/** A sum. One that lacks unpriced models is a lower bound, and null is never $0. */
export function Cost({ usd, unpriced }: { usd: number | null; unpriced?: string[] }) {
  if (!unpriced?.length) return <span class="cost">{usd === null ? "–" : formatDollars(usd)}</span>;
  return (
    <span class="cost unpriced" title={`No price for ${unpriced.join(", ")}`}>
      {usd === null ? "unpriced" : `> ${formatDollars(usd)}`}
    </span>
  );
}

export function Unpriced({ models }: { models?: string[] }) {
  if (!models?.length) return null;
  return (
    <p class="caution">
      No price for <Words text={models.join(", ")} />, so that cost is left out. Set one in config.toml, as{" "}
      <code>deckctl prices --help</code> shows.
    </p>
  );
}
