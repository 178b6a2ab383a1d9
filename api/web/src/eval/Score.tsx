import type { Episode } from "../api/schema.gen";
import { dash, formatBanded, tones } from "./describe";

export function Score({ of: { score, band } }: { of: Episode }) {
  return (
    <span class={`score ${band ? tones[band] : "idle"}`}>
      <span aria-hidden={score === null}>{score === null ? dash : formatBanded(score)}</span>
      <span class="spoken">{score === null ? "No score" : ` ${band ?? ""}`}</span>
    </span>
  );
}
