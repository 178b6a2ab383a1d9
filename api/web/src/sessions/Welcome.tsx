import { Critter } from "../critter/Critter";
import { StartAgent } from "../launch/StartAgent";
import { StartSimulation } from "./Simulation";

export function Welcome() {
  return (
    <div class="card welcome">
      <Critter pose="idle" size="large" />
      <h3>No agent is running</h3>
      <ol>
        <li>
          Connect your agents, once: <code>deckctl setup</code>
        </li>
        <li>
          Run <code>claude</code>, <code>codex</code> or <code>opencode</code> in any terminal. It appears here with its
          first prompt.
        </li>
        <li>Answer its prompts here or in the terminal. The first answer wins.</li>
      </ol>
      <p class="quiet">
        If a session is missing, <code>deckctl doctor</code> says why.
      </p>
      <div class="actions">
        <StartAgent look="primary" />
        <StartSimulation />
      </div>
    </div>
  );
}
