import { toast } from "../state/messages";
import { Words } from "../text/Text";
import { announcement } from "./attention";

export function Messages() {
  const shown = toast.value;
  return (
    <>
      <p class="spoken" role="status" aria-label="Arrivals">
        <Words text={announcement.value} />
      </p>
      <div class="toasts" role="status" aria-label="Messages">
        {shown && (
          <p class={`toast ${shown.warning ? "warning" : ""}`}>
            <Words text={shown.text} />
            {shown.warning && (
              <button type="button" class="link" onClick={() => (toast.value = undefined)}>
                Dismiss
              </button>
            )}
          </p>
        )}
      </div>
    </>
  );
}
