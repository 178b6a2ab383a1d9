import type { RefObject } from "preact";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { Words } from "../text/Text";
import type { Driven } from "./kinds";

/** The latest `value` at which the element was on screen; nothing until it has been. */
function useLastSeen<T>(ref: RefObject<HTMLElement>, value: T): T | undefined {
  const [onScreen, setOnScreen] = useState(false);
  const [seen, setSeen] = useState<T>();
  useEffect(() => {
    const observer = new IntersectionObserver((changes) => setOnScreen(changes.at(-1)?.isIntersecting ?? false));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, [ref]);
  useEffect(() => {
    if (onScreen) setSeen(value);
  }, [onScreen, value]);
  return seen;
}

export function Preview({ device: { id, name }, version }: { device: Driven; version: number }) {
  const frame = useRef<HTMLDivElement>(null);
  const seen = useLastSeen(frame, version);
  return (
    <div ref={frame} class="preview">
      {seen !== undefined && <Picture id={id} name={name} version={seen} frame={frame} />}
    </div>
  );
}

interface Props {
  id: string;
  name: string;
  version: number;
  frame: RefObject<HTMLElement>;
}

/** A canvas, since an image can send no token and the page's policy allows no blob's address. */
function Picture({ id, name, version, frame }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const load = useCallback(async () => createImageBitmap(await call("previewHardware", { params: { id } })), [id]);
  const { data: bitmap, failure } = useQuery(load, version);
  useLayoutEffect(() => {
    const [element, box] = [canvas.current, frame.current];
    if (!element || !box || !bitmap) return;
    const { width, height } = bitmap;
    Object.assign(element, { width, height }).getContext("2d")?.drawImage(bitmap, 0, 0);
    const fit = () => {
      // A whole number of the screen's pixels for each keeps them square. Only shrinking blends them.
      const room = Math.min(box.clientWidth / width, box.clientHeight / height) * devicePixelRatio;
      element.style.width = `${(width * (Math.floor(room) || room)) / devicePixelRatio}px`;
      element.style.imageRendering = room >= 1 ? "pixelated" : "auto";
    };
    fit();
    const observer = new ResizeObserver(fit);
    observer.observe(box);
    return () => observer.disconnect();
  }, [bitmap, frame, failure]);
  if (failure)
    return (
      <p class="quiet">
        <Words text={`No preview. ${failure}`} />
      </p>
    );
  return bitmap ? <canvas ref={canvas} role="img" aria-label={`What ${name} shows`} /> : null;
}
