import { call, noDeadline } from "../api/client";
import { useCommand } from "../api/useCommand";
import { download } from "../shell/download";
import { Words } from "../text/Text";

export function ExportButton({ chat }: { chat: string }) {
  const command = useCommand();
  const save = async () => {
    const document = await call("exportMarkdown", { params: { id: chat }, signal: noDeadline });
    download(document, `conversation-${chat.slice(-8)}`, "md");
  };
  return (
    <>
      <button type="button" aria-disabled={command.running} onClick={() => command.run(save)}>
        Export Markdown
      </button>
      {command.failure && (
        <p class="failure" role="alert">
          <Words text={command.failure} />
        </p>
      )}
    </>
  );
}
