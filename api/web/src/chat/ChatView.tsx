import { Sidebar } from "../sidebar/Sidebar";
import { NewChat } from "./NewChat";
import { OpenChat } from "./OpenChat";
import { useWholeScreen } from "./screen";

export function ChatView({ id }: { id?: string }) {
  useWholeScreen();
  return (
    <div class="chat">
      <Sidebar current={id} />
      <div class="chat-pane">{id ? <OpenChat key={id} name={id} /> : <NewChat />}</div>
    </div>
  );
}
