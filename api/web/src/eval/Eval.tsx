import { signal } from "@preact/signals";
import { useQuery } from "../api/useQuery";
import type { Route } from "../state/route";

/** All that shows evaluation, which loads on first use. */
const views = signal<typeof import("./EvalView") | undefined>(undefined);

const loadViews = async () => void (views.value ??= await import("./EvalView"));

export function Eval({ route }: { route: Extract<Route, { view: "eval" | "episode" }> }) {
  const { failure } = useQuery(loadViews);
  if (!views.value) return <h1 class="connecting">{failure ? "This did not load. Reload the page." : "Loading…"}</h1>;
  const { EvalView, EpisodeView } = views.value;
  return route.view === "episode" ? <EpisodeView key={route.id} id={route.id} /> : <EvalView tab={route.tab} />;
}
