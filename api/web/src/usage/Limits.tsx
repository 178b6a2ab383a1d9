import { call } from "../api/client";
import type { Limit } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { now } from "../state/clock";
import { formatAge, formatMoment, formatSpan } from "../text/format";
import { Words } from "../text/Text";

const loadLimits = () => call("listLimits");

export function Limits({ version }: { version: unknown }) {
  const { data, failure } = useQuery(loadLimits, version);
  return (
    <section class="card" aria-labelledby="limits-title">
      <h2 id="limits-title">Plan limits</h2>
      {failure && <p class="failure">{failure}</p>}
      {data?.length === 0 && (
        <p class="quiet">
          None reported yet. Codex reports them by itself, and Claude Code after{" "}
          <code>deckctl setup --claude-statusline</code>.
        </p>
      )}
      {data?.map((limit) => (
        <Window key={`${limit.agent} ${limit.pool ?? ""} ${limit.window}`} limit={limit} />
      ))}
    </section>
  );
}

const until = (at: string) => formatSpan(Date.parse(at) - now.value);

function outlookOf({ outlook, runs_out_at }: Limit): string {
  switch (outlook) {
    case "runs_out":
      return `${runs_out_at ? until(runs_out_at) : "Little"} left at this rate`;
    case "resets_first":
      return "Lasts until the reset at this rate";
    case "full":
      return "Used up";
    case "reset":
      return "It has reset since it was read";
    case "unknown":
      return "Rate unknown";
  }
}

function Window({ limit }: { limit: Limit }) {
  const { agent, pool, window, used_percent, outlook, resets_at, read_at } = limit;
  const tone = outlook === "full" ? "error" : outlook === "runs_out" ? "waiting" : "";
  const age = formatAge(now.value - Date.parse(read_at));
  return (
    <div class={`gauge ${tone}`}>
      <label class="meter">
        <strong>
          <Words text={[agent, pool, window].filter(Boolean).join(" · ")} />
        </strong>
        <span class="cost">{Math.floor(used_percent)}%</span>
        <progress value={used_percent} max={100} />
      </label>
      <p class="quiet">
        <span class={tone && "state"}>{outlookOf(limit)}</span> · read {age === "now" ? "just now" : `${age} ago`}
      </p>
      {resets_at && (
        <p class="quiet">
          Resets in {until(resets_at)}, on {formatMoment(resets_at)}
        </p>
      )}
    </div>
  );
}
