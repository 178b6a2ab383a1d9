import type { Machine } from "../api/schema.gen";
import { Select } from "../shell/Select";
import { hasWorkers, machines } from "../state/machines";

interface Props {
  /** A worker's name, or "" for this machine. */
  value: string;
  onChange: (worker: string) => void;
  disabled?: boolean;
  /** Also offers to leave the choice to the hub. */
  any?: boolean;
}

function captionOf({ name, local, reachable, allow }: Machine): string {
  if (local) return `${name} (this one)`;
  if (!reachable) return `${name} (unreachable)`;
  return allow === "act" ? name : `${name} (allows only ${allow})`;
}

export function MachinePicker({ any, ...rest }: Props) {
  if (!hasWorkers.value && !rest.value) return null;
  const options = machines.value.map((machine): [string, string] => [
    machine.local ? "" : machine.name,
    captionOf(machine),
  ]);
  if (any) options.splice(1, 0, ["any", "Any that has the repository and room"]);
  if (!options.some(([name]) => name === rest.value)) options.push([rest.value, `${rest.value} (unknown)`]);
  return <Select label="Machine" options={options} {...rest} />;
}
