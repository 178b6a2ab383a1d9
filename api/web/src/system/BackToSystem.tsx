import { systemLink } from "../state/route";

export function BackToSystem() {
  return (
    <a class="back" href={systemLink} aria-keyshortcuts="Escape" data-global>
      ← System
    </a>
  );
}
