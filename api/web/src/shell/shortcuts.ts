import { say } from "../state/messages";
import { composing } from "./composition";

// A control declares its own key with aria-keyshortcuts. The key reaches it when it lies inside the
// focused item, or is marked data-global. Selection is the focus, so it never slides to a neighbour.

const items = () => [...document.querySelectorAll<HTMLElement>("[data-item]")];

/** Where the selection last stood, so that j and k go on from there when its item has left. */
let lastIndex = -1;

const typing = (target: Element) => target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

export function listenForShortcuts() {
  addEventListener("keydown", onKey);
  addEventListener("hashchange", () => (lastIndex = -1));
  addEventListener("focusin", () => {
    const item = document.activeElement?.closest<HTMLElement>("[data-item]");
    if (item) lastIndex = items().indexOf(item);
  });
}

function onKey(event: KeyboardEvent) {
  const { key, target } = event;
  if (!(target instanceof HTMLElement) || composing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  const item = target.closest<HTMLElement>("[data-item]");
  if (typing(target)) {
    if (key === "Escape") leaveField(target, item);
    return;
  }
  if (key === "j" || key === "k") {
    move(item, key === "j" ? 1 : -1);
  } else if (event.repeat) {
    if (key === "Enter") event.preventDefault();
  } else if (press(key === "Enter" && target === item ? "o" : key, item)) {
    event.preventDefault();
  }
}

function leaveField(field: HTMLElement, item: HTMLElement | null) {
  if (item) item.focus();
  else field.blur();
}

function move(from: HTMLElement | null, step: 1 | -1) {
  const all = items();
  const index = from ? all.indexOf(from) + step : lastIndex - (step === 1 ? 0 : 1);
  const next = all[Math.max(0, Math.min(index, all.length - 1))];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function press(key: string, item: HTMLElement | null): boolean {
  const selector = `[aria-keyshortcuts="${CSS.escape(key)}"]`;
  const own = key === "o" && item instanceof HTMLAnchorElement ? item : item?.querySelector<HTMLElement>(selector);
  const control = own ?? document.querySelector<HTMLElement>(`${selector}[data-global]`);
  if (!control || getComputedStyle(control).visibility === "hidden") return false;
  if (own && item && !inView(item)) {
    item.scrollIntoView({ block: "nearest" });
    say("That was out of view, so nothing was done. Check it and press again.");
  } else if (typing(control)) {
    control.focus();
  } else {
    control.click();
  }
  return true;
}

/** Most of the item, or of the window, shows it. */
function inView(item: Element): boolean {
  const { top, bottom, height } = item.getBoundingClientRect();
  const covered = document.querySelector("header")?.offsetHeight ?? 0;
  return Math.min(bottom, innerHeight) - Math.max(top, covered) >= 0.7 * Math.min(height, innerHeight - covered);
}

/** Lets Enter in a field press its item's data-submit button. A text area needs Ctrl or Cmd too. */
export function submitOnEnter(event: KeyboardEvent) {
  const field = event.currentTarget as HTMLElement;
  if (event.key !== "Enter" || event.repeat) return;
  if (field instanceof HTMLTextAreaElement && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  field.closest("[data-item]")?.querySelector<HTMLElement>("[data-submit]")?.click();
}

export function focusOnMount(element: HTMLElement | null) {
  // A ref is set before its parent is attached to the page.
  queueMicrotask(() => element?.focus());
}
