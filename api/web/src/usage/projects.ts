import { call } from "../api/client";

/** The projects and agents that have any usage, for choosing among. */
export async function loadProjects(_: unknown, signal: AbortSignal) {
  const { rows } = await call("usage", { params: { by: "project", split: "agent" }, signal });
  const distinct = (values: (string | undefined)[]) => [...new Set(values)].filter((v): v is string => !!v).sort();
  return { projects: distinct(rows.map(({ key }) => key)), agents: distinct(rows.map(({ split }) => split)) };
}
