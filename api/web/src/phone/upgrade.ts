import { deadline } from "../api/client";

const build = document.querySelector<HTMLMetaElement>("meta[name=build]")?.content ?? "";

/** Reloads a page that came from another build than deckd now serves, and then never resolves. */
export async function matchBuild() {
  const response = await fetch("/build.json", { signal: AbortSignal.timeout(deadline) });
  if (!response.ok) throw new Error(response.statusText);
  if ((await response.json()) === build) return;
  // Or the worker would hand this page out again on a slow network.
  if (isSecureContext) await caches.delete(build);
  location.reload();
  await new Promise(() => undefined);
}
