import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { AddedMemory } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Field } from "../shell/Field";
import { Modal } from "../shell/Modal";
import { say } from "../state/messages";
import { closeDialog } from "../tasks/dialog";
import { useDraft } from "../tasks/useDraft";
import { MemoryText } from "./MemoryRow";
import { RepoChoice } from "./RepoChoice";

export function AddMemory() {
  const draft = useDraft("memory", () => ({ text: "", tags: "", repo: "" }));
  const command = useCommand();
  const [added, setAdded] = useState<AddedMemory>();
  const form = draft.value;
  const onSubmit = () =>
    command.run(async () => {
      const memory = await call("addMemory", { body: { ...form, tags: [form.tags] } });
      draft.clear();
      if (memory.similar.length > 0) setAdded(memory);
      else {
        closeDialog();
        say(outcome(memory));
      }
    });
  if (added)
    return (
      <Modal key="added" title={outcome(added)} onClose={closeDialog} dismiss="Done" command={command}>
        <p>It is much like these, so you may want to remove one.</p>
        <ul class="rows">
          {added.similar.map((memory) => (
            <li key={memory.id}>
              <MemoryText memory={memory} />
            </li>
          ))}
        </ul>
      </Modal>
    );
  const bind = (name: keyof typeof form) => ({
    value: form[name],
    onChange: (value: string) => draft.set({ ...form, [name]: value }),
  });
  return (
    <Modal title="Add a memory" onClose={closeDialog} dismiss="Close" command={command} submit={{ label: "Add", onSubmit }}>
      <Field label="Lesson" rows={4} required hint="One fact, with the words that a task would use." {...bind("text")} />
      <Field label="Tags" code placeholder="tests, checkout" {...bind("tags")} />
      <RepoChoice none="Every repository" {...bind("repo")} />
    </Modal>
  );
}

const outcome = ({ id, known }: AddedMemory) => (known ? `That is memory ${id} already` : `Added memory ${id}`);
