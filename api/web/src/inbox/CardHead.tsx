import type { ComponentChildren } from "preact";
import type { Session } from "../api/schema.gen";
import { Critter } from "../critter/Critter";
import type { Pose } from "../critter/sprites";
import { MachineTag } from "../machines/MachineTag";
import { CardAge } from "../phone/CardAge";
import { nameOf } from "../sessions/describe";
import { homeLink } from "../state/route";
import { Words } from "../text/Text";

interface Props {
  /** The heading's id, by which the card is labelled. */
  id: string;
  session: Pick<Session, "id" | "title" | "project" | "agent" | "hat"> & Partial<Session>;
  pose: Pose;
  at: string;
  children: ComponentChildren;
}

/** Says who needs a person, and for what. */
export function CardHead({ id, session, pose, at, children }: Props) {
  return (
    <div class="card-head">
      <Critter pose={pose} of={session} size="small" />
      <h3 id={id}>
        <span class="who">
          <a href={homeLink(session)} aria-keyshortcuts="o">
            <Words text={nameOf(session)} />
          </a>{" "}
          <MachineTag of={session} />
          <span class="quiet">
            <Words text={[session.title && session.project, session.agent].filter(Boolean).join(" · ")} />
          </span>
        </span>{" "}
        <span class="what">{children}</span>
      </h3>
      <CardAge at={at} />
    </div>
  );
}
