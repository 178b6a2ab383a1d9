import type { ComponentChildren } from "preact";
import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { Select } from "../shell/Select";
import { choose, chosen } from "../state/route";
import { loadProjects } from "../usage/projects";
import { categories } from "./describe";
import { useEpisodes } from "./scope";

const ranges = { today: "today", "7d": "last 7 days", "30d": "last 30 days", "90d": "last 90 days" };

const readCast = (_: null, signal: AbortSignal) => call("getScorecard", { signal });

const named = (values: (string | undefined)[] = []) =>
  Object.fromEntries(values.flatMap((value) => (value ? [[value, value]] : [])).sort()) as Record<string, string>;

/** `usual` names the days that deckd takes when none are chosen. */
export function Filters({ usual = "all time", children }: { usual?: string; children?: ComponentChildren }) {
  const cast = useEpisodes(readCast, null).data?.rows;
  const projects = useQuery(loadProjects).data?.projects;
  return (
    <div class="eval-filters" role="group" aria-label="Filters">
      <Filter label="Range" name="since" names={ranges} none={usual} />
      <Filter label="Agent" name="agent" names={named(cast?.map(({ agent }) => agent))} />
      <Filter label="Model" name="model" names={named(cast?.map(({ model }) => model))} />
      <Filter label="Category" name="category" names={categories} />
      <Filter label="Project" name="project" names={named(projects)} />
      {children}
    </div>
  );
}

/** Changes a filter, which starts the list at its first page. */
export function narrow(name: string, value: string) {
  choose("pages", "");
  choose(name, value);
}

interface Props {
  label: string;
  name: string;
  /** Of each value. */
  names: Record<string, string>;
  none?: string;
}

export function Filter({ label, name, names, none = "all" }: Props) {
  const value = chosen(name);
  const options: [string, string][] = [["", none], ...Object.entries(names)];
  if (!options.some(([option]) => option === value)) options.push([value, value]);
  return <Select label={label} value={value} options={options} onChange={(to) => narrow(name, to)} />;
}
