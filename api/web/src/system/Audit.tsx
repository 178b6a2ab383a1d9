import { useCallback, useState } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { Pages } from "../shell/Pages";
import { formatMoment } from "../text/format";
import { Exact, Words } from "../text/Text";

const limit = 25;

export function Audit({ version }: { version: unknown }) {
  /** Where each page up to the present one begins. */
  const [trail, setTrail] = useState<string[]>([]);
  const before = trail.at(-1);
  const load = useCallback(() => call("listAudit", { params: { before, limit } }), [before]);
  const { data = [], failure } = useQuery(load, version);
  const oldest = data.length === limit ? data[0] : undefined;
  return (
    <section class="card" aria-labelledby="audit-title">
      <h2 id="audit-title">
        Audit log <span class="quiet">newest first</span>
      </h2>
      {failure && <p class="failure">{failure}</p>}
      <ol class="rows">
        {data.toReversed().map(({ id, at, who, action, target, detail, outcome }) => (
          <li key={id}>
            <time class="quiet" dateTime={at}>
              {formatMoment(at)}
            </time>
            <span class="grow">
              <strong>
                <Words text={who} />
              </strong>{" "}
              {action} <Exact text={[target, detail].filter(Boolean).join(" ")} />{" "}
              {outcome !== "ok" && (
                <span class="refused">
                  <Words text={outcome} />
                </span>
              )}
            </span>
          </li>
        ))}
      </ol>
      <Pages trail={trail} next={oldest?.id} onChange={setTrail} />
    </section>
  );
}
