import { useEffect, useRef } from "preact/hooks";
import type { Session } from "../api/schema.gen";
import { animate } from "./animation";
import { mascot, moves, type Pose, spriteUrl, type Wearer } from "./sprites";

export function poseOf({ state, activity }: Session): Pose {
  switch (state) {
    case "working":
      return activity === "" || activity === "done" ? "thinking" : activity;
    case "idle":
      return activity === "done" ? "done" : "idle";
    case "starting":
      return "thinking";
    default:
      return state;
  }
}

interface Props {
  pose: Pose;
  of?: Wearer;
  size?: "small" | "large";
  still?: boolean;
}

/** Decorative: the words beside it say the same. */
export function Critter({ pose, of = mascot, size, still }: Props) {
  const image = useRef<HTMLImageElement>(null);
  const moving = !still && moves(pose);
  useEffect(() => (moving && image.current ? animate(image.current) : undefined), [moving]);
  return <img ref={image} class={`critter ${size ?? ""}`} data-pose={pose} src={spriteUrl(pose, of)} alt="" />;
}
