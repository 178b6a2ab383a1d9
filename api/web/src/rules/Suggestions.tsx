import { call, newKey } from "../api/client";
import type { Suggestion } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { may } from "../state/access";
import { attempt } from "../state/messages";
import { Exact } from "../text/Text";
import { RuleText } from "./RuleText";

const loadSuggestions = () => call("suggestRules");

export function Suggestions({ version, onAdded }: { version: number; onAdded: () => void }) {
  const { data, failure } = useQuery(loadSuggestions, version);
  const add = ({ effect, pattern, project }: Suggestion) =>
    attempt(call("addRule", { body: { effect, pattern, project }, key: newKey() }).then(onAdded));
  return (
    <section class="card" aria-labelledby="suggestions-title">
      <h2 id="suggestions-title">Suggestions</h2>
      {failure && <p class="failure">{failure}</p>}
      {data?.length === 0 && (
        <p class="quiet">None. That takes three approvals of much the same call, and no denial of it.</p>
      )}
      <ul class="rows">
        {data?.map((suggestion) => (
          <li key={suggestion.command}>
            <RuleText rule={suggestion} note={`approved ${suggestion.approvals} times`} />
            {may("addRule") ? (
              <button type="button" onClick={() => add(suggestion)}>
                Add this rule
              </button>
            ) : (
              <p class="paste">
                <Exact text={suggestion.command} />
              </p>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
