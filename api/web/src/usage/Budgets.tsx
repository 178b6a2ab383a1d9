import { useRef, useState } from "preact/hooks";
import { call, newKey } from "../api/client";
import type { Budget } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { budgetOf, nameOf } from "../sessions/describe";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { now } from "../state/clock";
import { attempt } from "../state/messages";
import { formatDollars, formatSpan } from "../text/format";
import { Words } from "../text/Text";
import { BudgetForm } from "./BudgetForm";
import { Cost } from "./Cost";

const loadBudgets = () => call("listBudgets");

export function Budgets({ version }: { version: unknown }) {
  const { data, failure, reload } = useQuery(loadBudgets, version);
  const [editing, setEditing] = useState<Budget | "new">();
  const card = useRef<HTMLElement>(null);
  const close = () => {
    setEditing(undefined);
    reload();
    card.current?.focus({ preventScroll: true }); // The control that had the focus is gone.
  };
  return (
    <section ref={card} class="card budgets" aria-labelledby="budgets-title" tabIndex={-1}>
      <h2 id="budgets-title">Budgets</h2>
      {failure && <p class="failure">{failure}</p>}
      {data?.length === 0 && <p class="quiet">None. A budget warns, and then stops the agents that it covers.</p>}
      {data?.map((budget) => (
        <div key={budget.id} class="gauge" role="group" aria-label={budget.name}>
          <Spent budget={budget} />
          {editing !== "new" && editing?.id === budget.id ? (
            <BudgetForm budget={editing} onClose={close} />
          ) : (
            may("setBudget") && <Actions budget={budget} onEdit={() => setEditing(budget)} onRemoved={close} />
          )}
        </div>
      ))}
      {editing === "new" && (
        <div class="gauge">
          <h3>New budget</h3>
          <BudgetForm onClose={close} />
        </div>
      )}
      {editing !== "new" && may("setBudget") && (
        <button type="button" onClick={() => setEditing("new")}>
          Add a budget
        </button>
      )}
      {!may("setBudget") && (
        <p class="quiet">
          To change them, use <code>deckctl budget</code> or sign in with the admin scope.
        </p>
      )}
    </section>
  );
}

function Spent({
  budget: { name, kind, target, state, spent_usd, cap_usd, resets_at, unpriced_models },
}: {
  budget: Budget;
}) {
  const alert = budgetOf(state);
  const session = kind === "session" ? sessions.value.get(target ?? "")?.peek() : undefined;
  const notes = [
    session && nameOf(session),
    kind === "each_session" && "The dearest live session",
    resets_at && `Resets in ${formatSpan(Date.parse(resets_at) - now.value)}`,
  ].filter(Boolean);
  return (
    <div class={alert?.tone}>
      <label class="meter">
        <strong>
          <Words text={name.charAt(0).toUpperCase() + name.slice(1)} />
        </strong>
        <span class="cost">
          <Cost usd={unpriced_models?.length ? spent_usd || null : spent_usd} unpriced={unpriced_models} /> of{" "}
          {formatDollars(cap_usd)}
        </span>
        <progress value={spent_usd} max={cap_usd} />
      </label>
      {state && <p class="state">{state === "exceeded" ? "Exceeded: agents under it are stopped" : "Nearly spent"}</p>}
      {notes.length > 0 && (
        <p class="quiet">
          <Words text={notes.join(" · ")} />
        </p>
      )}
      {unpriced_models?.length ? (
        <p class="unpriced">
          It cannot cap <Words text={unpriced_models.join(", ")} />, for lack of a price.
        </p>
      ) : null}
    </div>
  );
}

function Actions({ budget: { id }, onEdit, onRemoved }: { budget: Budget; onEdit: () => void; onRemoved: () => void }) {
  const [asking, setAsking] = useState(false);
  const remove = () => attempt(call("removeBudget", { params: { id }, key: newKey() }).then(onRemoved));
  return (
    <div class="actions">
      <button type="button" onClick={onEdit}>
        Change
      </button>
      <button type="button" onClick={() => setAsking(!asking)}>
        {asking ? "Keep" : "Remove"}
      </button>
      {asking && (
        <button type="button" class="destructive" onClick={remove}>
          Remove the cap
        </button>
      )}
    </div>
  );
}
