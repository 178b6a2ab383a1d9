import { useState } from "preact/hooks";
import { call, explain, newKey } from "../api/client";
import type { Budget, BudgetKind, Period } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { nameOf } from "../sessions/describe";
import { Select } from "../shell/Select";
import { focusOnMount } from "../shell/shortcuts";
import { liveSessions } from "../state/board";
import { Words } from "../text/Text";
import { loadProjects } from "./projects";

const kinds = [
  ["day", "All agents, each day"],
  ["project", "A project"],
  ["session", "One session"],
  ["each_session", "Every session, one by one"],
] as const;

const periods = [
  ["day", "Each day"],
  ["week", "Each week"],
  ["month", "Each month"],
  ["total", "In total"],
] as const;

/** Makes a budget, or changes the amounts of one. */
export function BudgetForm({ budget, onClose }: { budget?: Budget; onClose: () => void }) {
  const [kind, setKind] = useState<BudgetKind>(budget?.kind ?? "day");
  const [target, setTarget] = useState(budget?.target ?? "");
  const [period, setPeriod] = useState<Period>(budget?.period ?? "month");
  const [failure, setFailure] = useState("");
  const save = (form: HTMLFormElement) => {
    const fields = new FormData(form);
    const amounts = { cap_usd: Number(fields.get("cap")), warn_percent: Number(fields.get("warn")) };
    const body = { kind, target, period: kind === "project" ? period : undefined, ...amounts };
    call("setBudget", { body, key: newKey() }).then(onClose, (refusal: unknown) => setFailure(explain(refusal)));
  };
  const changeKind = (to: BudgetKind) => {
    setKind(to);
    setTarget("");
  };
  return (
    <form
      class="budget-form"
      onKeyDown={({ key }) => key === "Escape" && onClose()}
      onSubmit={(event) => {
        event.preventDefault();
        save(event.currentTarget);
      }}
    >
      <label class="field half">
        <span>Cap in US dollars</span>
        <input ref={focusOnMount} type="number" name="cap" required min={0} step="any" defaultValue={budget?.cap_usd} />
      </label>
      <label class="field half">
        <span>Warn at percent</span>
        <input type="number" name="warn" required min={1} max={100} defaultValue={budget?.warn_percent ?? 80} />
      </label>
      {!budget && <Select label="Covers" value={kind} options={kinds} onChange={changeKind} />}
      {!budget && kind === "session" && <SessionField value={target} onChange={setTarget} />}
      {!budget && kind === "project" && <ProjectField value={target} onChange={setTarget} />}
      {!budget && kind === "project" && <Select label="Period" value={period} options={periods} onChange={setPeriod} />}
      {failure && (
        <p class="failure" role="alert">
          <Words text={failure} />
        </p>
      )}
      <div class="actions">
        <button type="submit" class="primary">
          Save
        </button>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
      </div>
    </form>
  );
}

interface Field {
  value: string;
  onChange: (value: string) => void;
}

function SessionField(field: Field) {
  const sessions = liveSessions.value.map((session) => [session.id, nameOf(session)] as const);
  return <Select label="Session" options={[["", "Choose one"], ...sessions]} {...field} />;
}

function ProjectField({ value, onChange }: Field) {
  const { data } = useQuery(loadProjects);
  return (
    <label class="field">
      <span>Project's path</span>
      <input
        type="text"
        required
        list="projects"
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <datalist id="projects">
        {data?.projects.map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </label>
  );
}
