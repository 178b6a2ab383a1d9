import { Critter } from "../critter/Critter";
import { sessions } from "../state/board";
import { chosen } from "../state/route";
import { Grid } from "./Grid";
import { OpenSession } from "./OpenSession";
import { useWakeLock } from "./screen";
import { Strip } from "./Strip";

/** The board for a small screen that stays on. */
export function PanelView() {
  useWakeLock();
  const open = chosen("session");
  return (
    <div class="panel-view">
      <h1 class="spoken">Panel</h1>
      <Strip open={open} />
      {open ? <OpenSession key={open} id={open} /> : sessions.value.size > 0 ? <Grid /> : <Nobody />}
    </div>
  );
}

function Nobody() {
  return (
    <div class="panel-empty quiet">
      <Critter pose="idle" still />
      <p>No agent is running</p>
    </div>
  );
}
