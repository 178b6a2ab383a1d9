import { useRef } from "preact/hooks";
import { justAdmitted, redeeming } from "../admit/enter";
import { AlertsView } from "../alerts/AlertsView";
import { token } from "../api/token";
import { ChangesView } from "../changes/ChangesView";
import { ChatView } from "../chat/ChatView";
import { DevicesView } from "../devices/DevicesView";
import { FollowHardware } from "../devices/hardware";
import { DigestView, WhileAway } from "../digest/Digest";
import { Eval } from "../eval/Eval";
import { HistoryView } from "../history/HistoryView";
import { Reader } from "../history/Reader";
import { Inbox } from "../inbox/Inbox";
import { Lost } from "../launch/Lost";
import { FollowMachines } from "../machines/Follow";
import { MachinesView } from "../machines/MachinesView";
import { HatDialog } from "../order/hats";
import { PanelView } from "../panel/PanelView";
import { PhoneSetup } from "../phone/PhoneSetup";
import { RequestView } from "../phone/RequestView";
import { Unreached } from "../phone/Unreached";
import { RulesView } from "../rules/RulesView";
import { Sessions } from "../sessions/Sessions";
import { SessionView } from "../sessions/SessionView";
import { may } from "../state/access";
import { loaded } from "../state/board";
import { link } from "../state/connection";
import { type Route, route, viewKey } from "../state/route";
import { SystemView } from "../system/SystemView";
import { TaskDialog } from "../tasks/dialog";
import { FollowTasks } from "../tasks/needs";
import { Tasks } from "../tasks/Tasks";
import { UsageView } from "../usage/UsageView";
import { Header } from "./Header";
import { Messages } from "./Messages";
import { SignedOut } from "./SignedOut";
import { useViewChange } from "./useViewChange";

export function App() {
  const main = useRef<HTMLElement>(null);
  const shown = route.value;
  useViewChange(viewKey.value, main);
  return (
    <>
      {shown.view !== "panel" && <Header />}
      <main ref={main} tabIndex={-1} class={link.value === "offline" ? "stale" : ""}>
        <View route={shown} />
      </main>
      <HatDialog />
      <TaskDialog />
      {loaded.value && <FollowTasks />}
      {loaded.value && <FollowMachines />}
      {loaded.value && may("listDevices") && !["devices", "panel"].includes(shown.view) && <FollowHardware />}
      <Messages />
    </>
  );
}

function View({ route }: { route: Route }) {
  if (!token.value && !redeeming.value) return <SignedOut />;
  if (!loaded.value) return <Unreached />;
  if (route.view === "panel") return <PanelView />;
  if (justAdmitted.value) return <PhoneSetup done={() => (justAdmitted.value = false)} />;
  switch (route.view) {
    case "session":
      return <SessionView key={route.first} id={route.id} />;
    case "chat":
      return <ChatView id={route.id} />;
    case "changes":
      return <ChangesView key={route.first} id={route.id} />;
    case "tasks":
    case "task":
      return <Tasks route={route} />;
    case "eval":
    case "episode":
      return <Eval route={route} />;
    case "alerts":
      return <AlertsView />;
    case "rules":
      return <RulesView />;
    case "digest":
      return <DigestView />;
    case "request":
      return <RequestView key={route.id} id={route.id} />;
    case "usage":
      return <UsageView />;
    case "history":
      return <HistoryView />;
    case "conversation":
      return <Reader key={route.id} id={route.id} />;
    case "system":
      return <SystemView />;
    case "machines":
      return <MachinesView />;
    case "devices":
      return <DevicesView />;
    case "board":
      return (
        <>
          <h1 class="spoken">Board</h1>
          <Lost />
          <Inbox />
          <WhileAway />
          <Sessions />
        </>
      );
  }
}
