import { signal } from "@preact/signals";
import { call } from "../api/client";
import type { Session } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Critter } from "../critter/Critter";
import { hatNames } from "../critter/sprites";
import { Modal } from "../shell/Modal";
import { may } from "../state/access";

const dressing = signal<Session | undefined>(undefined);

/** Lies over a critter. A card's is left out of the tab order, since the session's view has one too. */
export function HatButton({ session, tabIndex }: { session: Session; tabIndex?: number }) {
  if (!may("setHat") || !session.project) return null;
  return (
    <button
      type="button"
      class="hat-button"
      tabIndex={tabIndex}
      aria-label={`Choose the hat of ${session.project}`}
      title="Choose the project's hat"
      onClick={() => (dressing.value = session)}
    />
  );
}

export function HatDialog() {
  return dressing.value ? <Wardrobe session={dressing.value} /> : null;
}

function Wardrobe({ session: { id, project, hat: worn } }: { session: Session }) {
  const command = useCommand();
  const onClose = () => (dressing.value = undefined);
  return (
    <Modal title={`The hat of ${project}`} onClose={onClose} command={command}>
      <div class="hats">
        {["", ...hatNames].map((hat) => (
          <button
            key={hat}
            type="button"
            class="choice"
            aria-pressed={hat === (worn ?? "")}
            onClick={() => command.run((key) => call("setHat", { body: { project, hat }, key }).then(onClose))}
          >
            <Critter pose="done" of={{ id, project, hat }} />
            {hat.replaceAll("_", " ") || "default"}
          </button>
        ))}
      </div>
    </Modal>
  );
}
