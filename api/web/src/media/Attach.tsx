import { useRef } from "preact/hooks";
import { Words } from "../text/Text";
import type { Attachments, Transfer } from "./attachments";
import { Picture } from "./Picture";
import { fileName, useSource } from "./source";

type OnFiles = (files: File[]) => void;

export function AttachButton({ onFiles }: { onFiles: OnFiles }) {
  const picker = useRef<HTMLInputElement>(null);
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    if (input.files?.length) onFiles([...input.files]);
    input.value = ""; // So that the same file can be picked again.
  };
  return (
    <>
      <button type="button" class="plain" title="Attach images or files" onClick={() => picker.current?.click()}>
        Attach
      </button>
      <input ref={picker} type="file" multiple hidden onChange={onChange} />
    </>
  );
}

/** The handlers by which an element takes pasted and dropped files. */
export function receiveFiles(onFiles: OnFiles) {
  const hover = (event: DragEvent, over: boolean) => {
    if (!event.dataTransfer?.types.includes("Files")) return false;
    event.preventDefault();
    (event.currentTarget as HTMLElement).toggleAttribute("data-dropping", over);
    return true;
  };
  return {
    onDragOver: (event: DragEvent) => void hover(event, true),
    onDragLeave: (event: DragEvent) => void hover(event, false),
    onDrop: (event: DragEvent) => {
      if (hover(event, false)) onFiles([...(event.dataTransfer?.files ?? [])]);
    },
    onPaste: (event: ClipboardEvent) => {
      const { files = [], types = [] } = event.clipboardData ?? ({} as Partial<DataTransfer>);
      // An office program adds a picture of the text that was copied.
      if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      onFiles([...files]);
    },
  };
}

export function AttachmentTray({ of }: { of: Attachments }) {
  if (!of.images.value.length && !of.transfers.value.length) return null;
  return (
    <ul class="tray" aria-label="Attachments">
      {of.images.value.map((path) => (
        <Preview key={path} of={of} path={path} />
      ))}
      {of.transfers.value.map((transfer) => (
        <Progress key={transfer} of={of} transfer={transfer} />
      ))}
    </ul>
  );
}

function Preview({ of, path }: { of: Attachments; path: string }) {
  const source = useSource(of.chat, path, "tray");
  const name = fileName(path);
  return (
    <li class="preview" title={source.failure ?? name}>
      {source.failure ? <Words text={name} /> : <Picture name={name} source={source} />}
      <Remove name={name} onClick={() => of.sent([path])} />
    </li>
  );
}

function Progress({ of, transfer }: { of: Attachments; transfer: Transfer }) {
  const { name, share, failure } = transfer;
  return (
    <li class={failure.value ? "transfer failure" : "transfer"}>
      {failure.value ? (
        <p role="alert">
          <Words text={name} />: <Words text={failure.value} />
        </p>
      ) : (
        <label>
          <Words text={name} /> <progress value={share.value} />
        </label>
      )}
      <Remove name={name} onClick={() => of.dismiss(transfer)} />
    </li>
  );
}

function Remove({ name, onClick }: { name: string; onClick: () => void }) {
  return (
    <button type="button" class="remove" aria-label={`Remove ${name}`} onClick={onClick}>
      ×
    </button>
  );
}
