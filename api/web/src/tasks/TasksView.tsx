import { CronsView } from "../crons/CronsView";
import { MemoryView } from "../memory/MemoryView";
import { tabLink, type TasksTab, tasksTabs } from "../state/route";
import { AddTask } from "./AddTask";
import { EventsView } from "./Events";
import { TaskBoard } from "./TaskBoard";

export { TaskNotice } from "./TaskNotice";
export { TaskView } from "./TaskView";

const tabs = {
  board: ["All tasks", TaskBoard],
  crons: ["Crons", CronsView],
  memory: ["Memory", MemoryView],
  events: ["Events", EventsView],
} as const;

export function TasksView({ tab }: { tab: TasksTab }) {
  const [, Shown] = tabs[tab];
  return (
    <>
      <div class="view-head tasks-head">
        <h1>Tasks</h1>
        <nav aria-label="Tasks">
          {tasksTabs.map((one) => (
            <a key={one} href={tabLink(one)} aria-current={one === tab && "page"}>
              {tabs[one][0]}
            </a>
          ))}
        </nav>
        {tab === "board" && <AddTask />}
      </div>
      <Shown />
    </>
  );
}
