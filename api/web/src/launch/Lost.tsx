import { useEffect, useState } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { sessionLink } from "../state/route";
import { plural, projectName } from "../text/format";
import { Words } from "../text/Text";

const named = 5;
/** A session can leave the board a moment before its terminal is known to be lost. */
const secondLook = 1500;

const loadLost = () => call("listTerminals", { params: { lost: true } });

/** The agents that a crash or a reboot took. */
export function Lost() {
  const members = sessions.value;
  const { data: lost = [], reload } = useQuery(loadLost, members);
  useEffect(() => {
    const timer = setTimeout(reload, secondLook);
    return () => clearTimeout(timer);
  }, [members, reload]);
  const [errors, setErrors] = useState(new Map<string, string | undefined>());
  const { running, failure, run } = useCommand();
  const restore = async (key: string) => {
    const outcomes = await call("restoreTerminals", { body: {}, key, signal: noDeadline }).finally(reload);
    setErrors(new Map(outcomes.map(({ id, error }) => [id, error])));
  };
  if (lost.length === 0) return null;
  return (
    <section class="caution lost" aria-label="Lost agents">
      <div>
        <strong>
          {plural(lost.length, "agent")} {lost.length === 1 ? "was" : "were"} lost.
        </strong>
        <ul>
          {lost.slice(0, named).map(({ id, session, title, agent, dir, lost }) => (
            <li key={id}>
              <a href={sessionLink(session)}>
                <Words text={title || `${agent} in ${projectName(dir)}`} />
              </a>
              : <Words text={errors.get(id) ? `not restored: ${errors.get(id) ?? ""}` : (lost ?? "")} />
            </li>
          ))}
          {lost.length > named && <li>and {lost.length - named} more</li>}
        </ul>
        {failure && (
          <p role="alert">
            <Words text={failure} />
          </p>
        )}
      </div>
      {may("restoreTerminals") && (
        <button type="button" class="primary" aria-disabled={running} onClick={() => run(restore)}>
          {running ? "Restoring…" : "Restore"}
        </button>
      )}
    </section>
  );
}
