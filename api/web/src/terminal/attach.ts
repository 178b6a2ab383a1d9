import { call, socketUrlOf } from "../api/client";
import type { TerminalSize } from "../api/schema.gen";
import type { Screen } from "./screen";

/** Well below what deckd takes in one message. */
const pasteChunk = 32 << 10;

interface Attachment {
  session: string;
  typing: boolean;
  fitted: boolean;
  onLive: () => void;
  onLost: (reason: string) => void;
}

/** Joins a screen to a session's terminal, until the returned function is called. Keys are never kept for later. */
export function attach(screen: Screen, { session, typing, fitted, onLive, onLost }: Attachment): () => void {
  const { terminal } = screen;
  let socket: WebSocket | undefined;
  let wanted = true;
  let live = false;

  const sendKeys = (keys: Uint8Array<ArrayBuffer>) => {
    for (let at = 0; live && at < keys.length; at += pasteChunk) socket?.send(keys.subarray(at, at + pasteChunk));
  };
  const size = (): TerminalSize => ({ columns: terminal.cols, rows: terminal.rows });
  const sendSize = () => live && fitted && socket?.send(JSON.stringify(size()));
  const listeners = [
    terminal.onData((keys) => sendKeys(new TextEncoder().encode(keys))),
    terminal.onBinary((keys) => sendKeys(Uint8Array.from(keys, (key) => key.charCodeAt(0)))),
    terminal.onResize(sendSize),
  ];

  const receive = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    if (typeof data === "string") {
      const { columns, rows } = JSON.parse(data) as TerminalSize;
      screen.resize(columns, rows);
      return;
    }
    if (!live) {
      live = true;
      // The last link may have ended inside a sequence. This waits its turn behind that output, unlike reset().
      terminal.write("\x18\x1bc");
      sendSize();
      onLive();
    }
    terminal.write(new Uint8Array(data));
  };
  const open = ({ ticket }: { ticket: string }) => {
    if (!wanted) return;
    socket = new WebSocket(socketUrlOf("attachSession", { id: session, ticket, typing, ...(fitted && size()) }));
    socket.binaryType = "arraybuffer";
    socket.onmessage = receive;
    socket.onclose = ({ reason }) => {
      live = false;
      onLost(reason);
    };
  };
  call("createTicket").then(open, () => wanted && onLost(""));

  return () => {
    wanted = false;
    for (const listener of listeners) listener.dispose();
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
}
