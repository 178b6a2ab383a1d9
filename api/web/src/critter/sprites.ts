import art from "../../../../actors/critter/critters.json";

export type Pose = keyof typeof art.poses;

interface Layer {
  part: string;
  x: number;
  y: number;
}

const parts: Record<string, string[]> = art.parts;
const drawn = new Map<string, string>();

/** 32-bit FNV-1a over UTF-8, which is hash/fnv's New32a in Go. */
function hash(text: string): number {
  return new TextEncoder().encode(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193) >>> 0, 0x811c9dc5);
}

export const moves = (pose: Pose) => art.poses[pose].length > 1;

export const hatNames = art.hats.map(({ name }) => name);

export interface Wearer {
  id: string;
  project: string;
  hat?: string;
}

export const mascot: Wearer = { id: "deckd", project: "deckd" };

/** Returns an image of a pose's frames side by side. The session picks the coat, and the project the hat unless one was chosen. */
export function spriteUrl(pose: Pose, wearer: Wearer, frames: Layer[][] = art.poses[pose]): string {
  const chosen = hatNames.indexOf(wearer.hat ?? "");
  const hat = chosen < 0 ? hash(wearer.project) % art.hats.length : chosen;
  const coat = hash(wearer.id) % art.coats.length;
  const key = `${pose} ${hat} ${coat} ${frames.length}`;
  let url = drawn.get(key);
  if (!url) drawn.set(key, (url = draw(frames, art.hats[hat]?.rows ?? [], { ...art.palette, ...art.coats[coat] })));
  return url;
}

export const stillUrl = (pose: Pose) => spriteUrl(pose, mascot, art.poses[pose].slice(0, 1));

function draw(frames: Layer[][], hat: string[], colours: Record<string, string>): string {
  const pixels = new Map<string, string>();
  frames.forEach((layers, frame) => {
    for (const { part, x, y } of layers) {
      (part === "hat" ? hat : (parts[part] ?? [])).forEach((row, dy) => {
        Array.from(row).forEach((letter, dx) => {
          if (letter !== ".") pixels.set(`M${frame * art.size + x + dx} ${y + dy}h1v1h-1z`, letter);
        });
      });
    }
  });
  const outlines = new Map<string, string>();
  for (const [square, letter] of pixels) outlines.set(letter, (outlines.get(letter) ?? "") + square);
  const paths = Array.from(
    outlines,
    ([letter, outline]) => `<path fill="${colours[letter] ?? "none"}" d="${outline}"/>`,
  );
  const box = `0 0 ${frames.length * art.size} ${art.size}`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}" shape-rendering="crispEdges">${paths.join("")}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}
