import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

/** A card that its heading names. */
export function Panel({ title, children }: { title: string; children: ComponentChildren }) {
  const heading = useId();
  return (
    <section class="card" aria-labelledby={heading}>
      <h2 id={heading}>{title}</h2>
      {children}
    </section>
  );
}
