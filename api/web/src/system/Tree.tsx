import { useState } from "preact/hooks";
import type { Node } from "../api/schema.gen";
import { nameOf } from "../sessions/describe";
import { sessions } from "../state/board";
import { plural } from "../text/format";
import { Words } from "../text/Text";

export function Tree({ root }: { root: Node }) {
  return (
    <section class="card" aria-labelledby="tree-title">
      <h2 id="tree-title">Supervision tree</h2>
      <ul class="tree">
        <Branch node={root} />
      </ul>
    </section>
  );
}

/** A device's link has states of its own. Any that is not listed is a failure. */
const tones: Partial<Record<string, string>> = { running: "done", up: "done", waiting: "idle", released: "idle", off: "idle" };

const troubled = (node: Node): boolean =>
  !tones[node.state] || node.restarts > 0 || Boolean(node.children?.some(troubled));

const manyChildren = 12;

function Branch({ node }: { node: Node }) {
  const { name, kind, state, restarts, last_error, children = [] } = node;
  const session = sessions.peek().get(name)?.peek();
  const [all, setAll] = useState(false);
  // A fleet's healthy actors would bury the ones that matter.
  const shown = all || children.length <= manyChildren ? children : children.filter(troubled);
  return (
    <li>
      <span class={tones[state] ?? "error"}>
        <Words text={session ? nameOf(session) : name} /> <span class="quiet">{kind}</span>{" "}
        <span class="state">{state}</span>
      </span>
      {restarts > 0 && ` · ${plural(restarts, "restart")}`}
      {last_error && (
        <p class={state === "waiting" ? "quiet" : "failure"}>
          <Words text={last_error} />
        </p>
      )}
      {children.length > 0 && (
        <ul>
          {shown.map((child) => (
            <Branch key={child.name} node={child} />
          ))}
          {shown.length < children.length && (
            <li>
              <button type="button" class="link" onClick={() => setAll(true)}>
                Show {children.length - shown.length} that run without trouble
              </button>
            </li>
          )}
        </ul>
      )}
    </li>
  );
}
