// Safari ends a composition before the key that ends it arrives, and marks that key only by its code.
// eslint-disable-next-line @typescript-eslint/no-deprecated
export const composing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** The Enter that confirms an input method's text, and the Esc that drops it, reach no field, form or dialog. */
export function shieldComposition() {
  const shield = (event: KeyboardEvent) => {
    if (!composing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.stopImmediatePropagation();
    // The input method is done with the key by then, so only the browser's submitting or closing is prevented.
    if (!event.isComposing) event.preventDefault();
  };
  addEventListener("keydown", shield, true);
}
