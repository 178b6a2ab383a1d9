import { useRef, useState } from "preact/hooks";
import { call, newKey } from "../api/client";
import type { Rule } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { may } from "../state/access";
import { attempt } from "../state/messages";
import { rulesLink } from "../state/route";
import { BackToSystem } from "../system/BackToSystem";
import { AddRule } from "./AddRule";
import { RuleText } from "./RuleText";
import { Suggestions } from "./Suggestions";
import { Trial } from "./Trial";

const loadRules = () => Promise.all([call("listRules"), call("listRuleProjects")]);

export function RulesCard() {
  return (
    <section class="card" aria-labelledby="rules-title">
      <h2 id="rules-title">Rules</h2>
      <p>
        <a href={rulesLink}>Allow or deny tool calls by pattern</a>
      </p>
    </section>
  );
}

export function RulesView() {
  const [changes, setChanges] = useState(0);
  const { data, failure } = useQuery(loadRules, changes);
  const [rules, projects] = data ?? [];
  const card = useRef<HTMLElement>(null);
  const changed = () => setChanges((count) => count + 1);
  const rowGone = () => {
    changed();
    card.current?.focus({ preventScroll: true }); // The control that had the focus is gone.
  };
  return (
    <div class="rules">
      <BackToSystem />
      <h1>Rules</h1>
      {failure && <p class="failure">{failure}</p>}
      <section ref={card} class="card" aria-labelledby="in-force-title" tabIndex={-1}>
        <h2 id="in-force-title">In force</h2>
        <p class="quiet">
          They hold for all agents. An allow answers a request for you. A deny stops a call in every permission mode,
          and wins.
        </p>
        {rules?.length === 0 && <p>None.</p>}
        <ul class="rows">
          {rules?.map((rule) => (
            <Row key={rule.id} rule={rule} onRemoved={rowGone} />
          ))}
        </ul>
        {!may("addRule") && (
          <p class="quiet">
            To change them, use <code>deckctl rules</code> or sign in with the admin scope.
          </p>
        )}
      </section>
      {projects && may("addRule") && <AddRule projects={projects} onAdded={changed} />}
      {projects && <Trial projects={projects} version={changes} />}
      <Suggestions version={changes} onAdded={rowGone} />
    </div>
  );
}

function Row({ rule, onRemoved }: { rule: Rule; onRemoved: () => void }) {
  const [asking, setAsking] = useState(false);
  const remove = () => attempt(call("removeRule", { params: { id: rule.id }, key: newKey() }).then(onRemoved));
  return (
    <li>
      <RuleText rule={rule} note={rule.id} />
      {may("removeRule") && (
        <div class="actions">
          {asking && (
            <button type="button" class="destructive" onClick={remove}>
              Remove the rule
            </button>
          )}
          <button type="button" onClick={() => setAsking(!asking)}>
            {asking ? "Keep" : "Remove"}
          </button>
        </div>
      )}
    </li>
  );
}
