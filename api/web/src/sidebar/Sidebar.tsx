import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { wide } from "../state/width";
import { Conversations } from "./Conversations";

const drawerOpen = signal(false);
const close = () => (drawerOpen.value = false);

addEventListener("hashchange", close);
wide.subscribe(close);

export function Sidebar({ current }: { current?: string }) {
  if (wide.value)
    return (
      <aside class="sidebar" aria-label="Conversations">
        <Conversations current={current} />
      </aside>
    );
  return drawerOpen.value ? (
    <Drawer>
      <Conversations current={current} onClose={close} />
    </Drawer>
  ) : null;
}

export function SidebarButton() {
  return wide.value ? null : (
    <button
      type="button"
      class="icon"
      aria-label="Conversations"
      aria-haspopup="dialog"
      onClick={() => (drawerOpen.value = true)}
    >
      <svg viewBox="0 0 16 16" aria-hidden>
        <path d="M1 3h14M1 8h14M1 13h14" stroke="currentColor" stroke-width="1.5" />
      </svg>
    </button>
  );
}

function Drawer({ children }: { children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  // The content covers the dialog, so a click on that is one on the backdrop. A link may lead to where the page is.
  const onClick = ({ target }: Event) => (target === dialog.current || (target as Element).closest("a")) && close();
  return (
    <dialog ref={dialog} class="drawer" aria-label="Conversations" onClose={close} onClick={onClick}>
      <div class="sidebar">{children}</div>
    </dialog>
  );
}
