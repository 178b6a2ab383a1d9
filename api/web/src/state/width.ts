import { signal } from "@preact/signals";

/** From this width the sidebar is a column, and the head has room for more than icons. */
const wideScreen = matchMedia("(min-width: 900px)");
export const wide = signal(wideScreen.matches);
wideScreen.addEventListener("change", () => (wide.value = wideScreen.matches));
