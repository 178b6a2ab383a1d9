import type { ComponentChildren } from "preact";
import { Words } from "../text/Text";

/** Names and values. A value that is missing is shown as unknown. */
export function Facts({ rows }: { rows: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(rows).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            {value ? typeof value === "string" ? <Words text={value} /> : value : <span class="unknown">unknown</span>}
          </dd>
        </div>
      ))}
    </dl>
  );
}
