import "../styles/agreement.css";

import { call } from "../api/client";
import type { Comparison, Estimate, Operations, ReferenceGroup, Scorer } from "../api/schema.gen";
import { Facts } from "../shell/Facts";
import { Panel } from "../shell/Panel";
import { episodeLink } from "../state/route";
import { Words } from "../text/Text";
import { type Format, formatScore } from "./describe";
import { useEpisodes } from "./scope";
import { Nothing, Waiting } from "./Waiting";

const read = (params: Operations["getAgreement"]["params"], signal: AbortSignal) =>
  call("getAgreement", { params, signal });

const scorers = {
  judge: "model judge",
  evidence: "evidence",
  reference: "reference",
  label: "your labels",
} satisfies Record<Scorer, string>;
const bands = ["success", "partial", "fail"];

export function Agreement() {
  const query = useEpisodes(read, {});
  const report = query.data;
  return (
    <>
      <Waiting for={query} />
      {report?.references.map((group) => (
        <Panel key={`${group.judge} ${group.sample}`} title={`Against ${group.judge}`}>
          <p class="quiet">
            <Words text={describe(group)} />
          </p>
          <Comparisons all={group.comparisons} />
        </Panel>
      ))}
      {report?.references.length === 0 && (
        <Nothing title="No second opinion yet">
          <p class="quiet">
            <code>deckctl eval reference</code> has a stronger model score a sample again, to show how far the scores
            can be trusted. It first lists what it would send.
          </p>
        </Nothing>
      )}
      {report && (
        <Panel title="Against your labels">
          <p class="quiet">
            {report.labels.length > 0
              ? "A thumbs up counts as 1, and a thumbs down as 0."
              : "Give some scored episodes a thumbs up or down, and they are compared here."}
          </p>
          {report.labels.length > 0 && <Comparisons all={report.labels} />}
        </Panel>
      )}
    </>
  );
}

const describe = ({ sample, verdicts, parked, stale }: ReferenceGroup) =>
  [
    `Sample ${sample}`,
    `${verdicts} ${verdicts === 1 ? "verdict" : "verdicts"}`,
    parked > 0 && `${parked} parked`,
    stale > 0 && `${stale} left out since their episode has changed`,
  ]
    .filter(Boolean)
    .join(" · ");

const signed: Format = (value) => `${value < 0 ? "−" : "+"}${formatScore(Math.abs(value))}`;

const withInterval = ({ value, low, high }: Estimate, format: Format) =>
  `${format(value)} (95%: ${format(low ?? value)} to ${format(high ?? value)})`;

function Comparisons({ all }: { all: Comparison[] }) {
  return (
    <div class="comparisons">
      {all.map((one) => (
        <section key={`${one.of} ${one.judge ?? ""}`}>
          <h3>
            <Words text={`The ${scorers[one.of]} ${one.judge ?? ""}`} />
          </h3>
          <Facts
            rows={{
              "Mean error": withInterval(one.mae, formatScore),
              Bias: withInterval(one.bias, signed),
              "Same band": `${one.same_band} of ${one.n}`,
            }}
          />
          <Bands {...one} />
          {one.largest.length > 0 && <Largest {...one} />}
        </section>
      ))}
    </div>
  );
}

function Bands({ of, against, bands: counts }: Comparison) {
  return (
    <table class="figures">
      <thead>
        <tr>
          <th scope="col">
            {of}&nbsp;↓ {against}&nbsp;→
          </th>
          {bands.map((band) => (
            <th scope="col">{band}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {counts.map((row, i) => (
          <tr>
            <th scope="row">{bands[i]}</th>
            {row.map((count, j) => (
              <td class={count === 0 ? "quiet" : ""}>{i === j ? <strong>{count}</strong> : count}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Largest({ of, against, largest }: Comparison) {
  return (
    <table class="figures">
      <thead>
        <tr>
          <th scope="col">Largest disagreements</th>
          <th scope="col">{of}</th>
          <th scope="col">{against}</th>
        </tr>
      </thead>
      <tbody>
        {largest.map((one) => (
          <tr key={one.episode}>
            <th scope="row">
              <a href={episodeLink(one.episode)}>
                <Words text={one.title || "No prompt"} />
              </a>
              {one.summary && (
                <small class="quiet">
                  <Words text={one.summary} />
                </small>
              )}
            </th>
            <td>{formatScore(one.score)}</td>
            <td>{formatScore(one.against)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
