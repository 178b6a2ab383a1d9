import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import type { ListedChat, TagChange } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Modal } from "../shell/Modal";
import { Words } from "../text/Text";

/** Each change is saved as it is made. */
export function TagDialog({ chat, known, onClose }: { chat: ListedChat; known: string[]; onClose: () => void }) {
  const command = useCommand();
  const field = useRef<HTMLInputElement>(null);
  const [tags, setTags] = useState(chat.tags);
  useLayoutEffect(() => setTags(chat.tags), [chat.tags]);
  // No toggle moves or leaves while the dialog is open.
  const [offered] = useState(() => new Set<string>());
  for (const tag of [...tags, ...known]) offered.add(tag);

  const save = async (body: TagChange) => setTags((await call("tagChat", { params: { id: chat.id }, body })).tags);
  const add = () => {
    const input = field.current;
    const typed = input?.value ?? "";
    if (!input || !typed.trim()) return;
    command.run(async () => {
      await save({ add: [typed] });
      if (input.value === typed) input.value = "";
    });
  };
  return (
    <Modal title="Tags" onClose={onClose} dismiss="Done" command={command} submit={{ label: "Add", onSubmit: add }}>
      <p class="quiet">
        <Words text={chat.title || "Untitled"} />
      </p>
      <label class="field">
        <span>New tag</span>
        <input ref={field} type="text" autocomplete="off" autocapitalize="none" />
      </label>
      <div class="chips">
        {[...offered].map((tag) => (
          <button
            key={tag}
            type="button"
            aria-pressed={tags.includes(tag)}
            onClick={() => command.run(() => save(tags.includes(tag) ? { remove: [tag] } : { add: [tag] }))}
          >
            <Words text={tag} />
          </button>
        ))}
      </div>
    </Modal>
  );
}
