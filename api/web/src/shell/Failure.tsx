import { Words } from "../text/Text";

export function Failure({ text }: { text?: string }) {
  if (!text) return null;
  return (
    <p class="failure" role="alert">
      <Words text={text} />
    </p>
  );
}
