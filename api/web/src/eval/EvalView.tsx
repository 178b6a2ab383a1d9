import "../styles/eval.css";

import { evalLink, type EvalTab, evalTabs } from "../state/route";
import { Agreement } from "./Agreement";
import { Episodes } from "./Episodes";
import { Health } from "./Health";
import { Rubrics } from "./Rubrics";
import { chosenScope } from "./scope";
import { Scorecard } from "./Scorecard";

export { EpisodeView } from "./EpisodeView";

const tabs = {
  scorecard: ["Scorecard", Scorecard],
  episodes: ["Episodes", Episodes],
  health: ["Health", Health],
  rubrics: ["Rubrics", Rubrics],
  agreement: ["Agreement", Agreement],
} as const;

export function EvalView({ tab }: { tab: EvalTab }) {
  const [, Shown] = tabs[tab];
  return (
    <>
      <div class="view-head tasks-head eval-head">
        <h1>Evaluation</h1>
        <nav aria-label="Evaluation">
          {evalTabs.map((one) => (
            <a key={one} href={evalLink(one, chosenScope())} aria-current={one === tab && "page"}>
              {tabs[one][0]}
            </a>
          ))}
        </nav>
      </div>
      <Shown />
    </>
  );
}
