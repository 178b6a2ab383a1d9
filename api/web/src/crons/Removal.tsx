import type { ComponentChildren } from "preact";
import { useCommand } from "../api/useCommand";
import { Modal } from "../shell/Modal";
import { closeDialog } from "../tasks/dialog";

interface Props {
  what: string;
  remove: () => Promise<unknown>;
  /** The id of what takes the focus, since the control that had it goes too. */
  refocus: string;
  children: ComponentChildren;
}

export function Removal({ what, remove, refocus, children }: Props) {
  const command = useCommand();
  const onSubmit = () =>
    command.run(async () => {
      await remove();
      closeDialog();
      requestAnimationFrame(() => document.getElementById(refocus)?.focus({ preventScroll: true }));
    });
  const submit = { label: "Remove", onSubmit, destructive: true };
  return (
    <Modal title={`Remove ${what}?`} command={command} submit={submit} onClose={closeDialog}>
      <p class="lines">{children}</p>
    </Modal>
  );
}
