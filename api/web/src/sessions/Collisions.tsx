import type { Session, SharedFile } from "../api/schema.gen";
import { sessions } from "../state/board";
import { sessionLink } from "../state/route";
import { plural, projectName } from "../text/format";
import { Words } from "../text/Text";
import { nameOf } from "./describe";

function otherName(id: string) {
  const other = sessions.value.get(id)?.value;
  return other ? nameOf(other) : "another session";
}

/** The line on a session's card. */
export function Collision({ session: { collision, collides_with = "", collisions = 1 } }: { session: Session }) {
  if (!collision) return null;
  const files = projectName(collision) + (collisions > 1 ? ` and ${plural(collisions - 1, "more file")}` : "");
  return (
    <p class="collision" title={collision}>
      <Words text={`Collides on ${files} with ${otherName(collides_with)}`} />
    </p>
  );
}

export function SharedFiles({ files }: { files?: SharedFile[] }) {
  if (!files?.length) return null;
  return (
    <section class="caution shared-files" aria-label="Collisions">
      <strong>Another session edits the same files.</strong>
      <ul>
        {files.map(({ file, session }) => (
          <li key={`${session} ${file}`}>
            <Words text={file} />, also by{" "}
            <a href={sessionLink(session)}>
              <Words text={otherName(session)} />
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}
