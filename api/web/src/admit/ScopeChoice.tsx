import type { Scope } from "../api/schema.gen";
import { Select } from "../shell/Select";
import { holds } from "../state/access";
import { scopes } from "../system/scopes";

const forBrowsers: Scope[] = ["view", "answer", "act", "admin"];

interface Props {
  value: Scope;
  onChange: (scope: Scope) => void;
  /** Also offers the scopes that are of no use to a browser. */
  all?: boolean;
}

/** Offers no more than this browser has, and says what the choice means. */
export function ScopeChoice({ value, onChange, all }: Props) {
  const offered = all ? (Object.keys(scopes) as Scope[]) : forBrowsers.filter((scope) => holds(scope));
  return (
    <>
      <Select label="Scope" value={value} options={offered.map((scope) => [scope, scope])} onChange={onChange} />
      <p class={value === "act" || value === "admin" ? "caution" : "quiet"} role="status">
        {value}: {scopes[value]}.
      </p>
    </>
  );
}
