import { Words } from "../text/Text";
import { shelfMinutes, takeBack } from "./answer";
import type { Entry } from "./entries";
import type { UnsentAnswer } from "./kept";

/** An answer that is held up on its way to deckd. */
export function Unsent({ entry }: { entry: Entry }) {
  const unsent = entry.unsent.value;
  if (!unsent || !entry.delayed.value) return null;
  const [state, outlook] = standing(unsent);
  return (
    <div class="caution unsent">
      <p role="alert">
        <strong>
          {state}: <Words text={nameOf(unsent)} />.
        </strong>{" "}
        {outlook}
      </p>
      {!unsent.stopped && (
        <button type="button" onClick={() => takeBack(entry)}>
          Take back
        </button>
      )}
    </div>
  );
}

function nameOf({ answer: { decision, answers, always, grant, command } }: UnsentAnswer): string {
  if (answers) return answers.flat().join(", ");
  if (command) return "run the edited command";
  return always ? "always allow" : grant ? "allow, with a grant" : decision;
}

function standing({ tried, stopped }: UnsentAnswer): [state: string, outlook: string] {
  const unsure = "It may have arrived before; you will be told when deckd is back.";
  if (stopped === "taken back") return ["Taken back", unsure];
  if (stopped) return ["Too old to send", tried ? unsure : "Answer again if you still mean it."];
  const outlook = `when deckd is back, if that is within ${shelfMinutes} minutes.`;
  return tried
    ? ["Not confirmed yet", `It goes again ${outlook} It counts once.`]
    : ["Not sent yet", `It goes ${outlook}`];
}
