import type { Session } from "../api/schema.gen";
import { hasWorkers } from "../state/machines";
import { Words } from "../text/Text";

/** Says where a session runs, once there is more than one machine. */
export function MachineTag({ of }: { of: Partial<Pick<Session, "machine" | "relayed" | "unreachable">> }) {
  if (!of.machine || !(of.relayed || hasWorkers.value)) return null;
  return (
    <>
      <span class={`tag machine ${of.unreachable ? "away" : ""}`}>
        <span class="spoken">on </span>
        <Words text={of.machine} />
      </span>{" "}
    </>
  );
}
