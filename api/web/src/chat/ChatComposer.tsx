import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { AttachButton, AttachmentTray, receiveFiles } from "../media/Attach";
import { attachmentsFor } from "../media/attachments";
import { draftFor } from "../send/drafts";
import { Words } from "../text/Text";
import type { LoadMenu } from "./Pickers";
import { onTouchScreen } from "./screen";
import { useCommands } from "./useCommands";

interface Props {
  /** Whose draft it shows. */
  id: string;
  placeholder: string;
  loadMenu: LoadMenu;
  /** The chat is starting, and takes the text as it stands. */
  held?: boolean;
  onSend: (steer: boolean) => void;
  onFiles: (files: File[]) => void;
  steerable?: boolean;
  /** Stands beside Send. */
  stop?: ComponentChildren;
  /** The pickers. */
  children: ComponentChildren;
}

export function attach(id: string, files: File[]) {
  const { text } = draftFor(id);
  attachmentsFor(id).add(files, (path) => (text.value += `${/\S$/.test(text.value) ? " " : ""}${path} `));
}

export function ChatComposer({ id, placeholder, loadMenu, held, onSend, onFiles, steerable, stop, children }: Props) {
  const [draft, attachments] = [draftFor(id), attachmentsFor(id)];
  const text = draft.text.value;
  const field = useRef<HTMLTextAreaElement>(null);
  const commands = useCommands(text, loadMenu, (picked) => (draft.text.value = picked));
  const empty = !text.trim() && attachments.images.value.length === 0;
  const underWay = held === true || draft.sending.value;
  const blocked = empty || underWay || attachments.busy.value;
  useLayoutEffect(() => {
    // After the view has taken the focus. On a phone the keyboard would cover what one came to read.
    if (!onTouchScreen()) queueMicrotask(() => document.activeElement?.matches("main, body") && field.current?.focus());
  }, []);

  const send = (steer: boolean) => {
    field.current?.focus();
    if (!blocked) onSend(steer);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const sends = event.key === "Enter" && !event.shiftKey && (!onTouchScreen() || event.ctrlKey || event.metaKey);
    const taken = commands.takeKey(event);
    if (!taken && !sends) return;
    event.preventDefault();
    event.stopPropagation();
    if (!taken && !event.repeat) send(false);
  };
  // A press that took the focus would close a phone's keyboard.
  const keepFocus = (event: Event) => event.preventDefault();

  return (
    <>
      {draft.failure.value && (
        <p class="failure" role="alert">
          <Words text={draft.failure.value} />
        </p>
      )}
      <div class="chat-composer" {...receiveFiles(onFiles)}>
        {commands.list}
        <AttachmentTray of={attachments} />
        <div class="growing" data-text={text}>
          <textarea
            ref={field}
            aria-label="Message"
            aria-keyshortcuts="c"
            data-global
            placeholder={placeholder}
            rows={1}
            readOnly={held}
            value={text}
            onInput={(event) => (draft.text.value = event.currentTarget.value)}
            onKeyDown={onKeyDown}
            {...commands.field}
          />
        </div>
        <div class="composer-tools">
          <AttachButton onFiles={onFiles} />
          <div class="pickers">{children}</div>
          {steerable && !empty && (
            <button
              type="button"
              title="Put it into the running turn"
              disabled={blocked}
              onMouseDown={keepFocus}
              onClick={() => send(true)}
            >
              Steer
            </button>
          )}
          {stop}
          <button type="button" class="primary" disabled={blocked} onMouseDown={keepFocus} onClick={() => send(false)}>
            {underWay ? "Sending…" : stop ? "Queue" : "Send"}
          </button>
        </div>
      </div>
    </>
  );
}
