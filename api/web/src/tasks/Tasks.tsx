import { useQuery } from "../api/useQuery";
import type { Route } from "../state/route";
import { loadViews, views } from "./views";

export function Tasks({ route }: { route: Extract<Route, { view: "tasks" | "task" }> }) {
  const { failure } = useQuery(loadViews);
  if (!views.value) return <h1 class="connecting">{failure ? "Tasks did not load. Reload the page." : "Loading…"}</h1>;
  const { TasksView, TaskView } = views.value;
  return route.view === "task" ? <TaskView key={route.id} id={route.id} /> : <TasksView tab={route.tab} />;
}
