import type { ComponentChildren } from "preact";
import type { Query } from "../api/useQuery";
import { Failure } from "../shell/Failure";
import { Scanning } from "../usage/Scanning";

/** Stands for an answer that has failed, or still waits for history to be read. */
export function Waiting({ for: { latest, failure } }: { for: Query<unknown> }) {
  return failure ? <Failure text={failure} /> : latest === undefined ? <Scanning /> : null;
}

export function Nothing({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="card">
      <div class="nothing">
        <h2>{title}</h2>
        {children}
      </div>
    </section>
  );
}
