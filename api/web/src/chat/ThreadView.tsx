import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import { useCommand } from "../api/useCommand";
import { online } from "../state/connection";
import { Words } from "../text/Text";
import { BlockView } from "./BlockView";
import { patience } from "./conversation";
import { Scroller } from "./scroller";
import type { Item, Thread } from "./thread";

const pageBlocks = 100;
/** The height in pixels of a block that was never drawn. */
const guessedHeight = 80;

interface Props {
  id: string;
  thread: Thread;
  scroller: Scroller | undefined;
  onScroller: (scroller: Scroller) => void;
  /** What follows the last block. */
  children: ComponentChildren;
}

export function ThreadView({ id, thread, scroller, onScroller, children }: Props) {
  const [frame, content] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  useLayoutEffect(() => {
    if (!frame.current || !content.current) return;
    const made = new Scroller(frame.current, content.current);
    onScroller(made);
    return () => made.close();
  }, [frame, content, onScroller]);
  const stretches = thread.stretches.value ?? [];
  const before = thread.before.value;
  return (
    <div class="thread-frame">
      {/* Tokens are not spoken one by one; the view reads the finished reply out. */}
      <div class="thread" ref={frame} role="log" aria-label="Conversation" aria-live="off" tabIndex={0}>
        <div class="thread-content" ref={content}>
          {scroller && before && <Earlier id={id} thread={thread} before={before} scroller={scroller} />}
          {scroller &&
            stretches.map((items, i) => (
              <Stretch key={items[0]} id={id} items={items} newest={i >= stretches.length - 2} scroller={scroller} />
            ))}
          {children}
        </div>
      </div>
      {scroller && <ToEnd scroller={scroller} />}
    </div>
  );
}

function ToEnd({ scroller }: { scroller: Scroller }) {
  if (scroller.atEnd.value) return null;
  return (
    <button type="button" class="to-end" aria-label="Go to the end" onClick={() => scroller.toEnd()}>
      ↓
    </button>
  );
}

/** Loads the page before, once the view comes near. */
function Earlier({ id, thread, before, scroller }: { id: string; thread: Thread; before: string; scroller: Scroller }) {
  const line = useRef<HTMLParagraphElement>(null);
  const { running, failure, run } = useCommand();
  const load = () =>
    run(async () => {
      const page = await call("readThread", { params: { id, before, limit: pageBlocks }, signal: patience() });
      if (thread.before.peek() === before) thread.prepend(page);
    });
  const onNear = useRef(load);
  onNear.current = load;
  const ready = online.value && !running && !failure;
  useEffect(
    () => (ready && line.current ? scroller.watch(line.current, (near) => near && onNear.current()) : undefined),
    [scroller, ready, before],
  );
  return (
    <p class="earlier" ref={line}>
      {failure && <Words text={failure} />}
      <button type="button" class="link" onClick={load}>
        {running ? "Loading…" : "Show earlier messages"}
      </button>
    </p>
  );
}

/** Far from the view it is one empty element of the same height, so a conversation of any length costs little. */
function Stretch({ id, items, newest, scroller }: { id: string; items: Item[]; newest: boolean; scroller: Scroller }) {
  const box = useRef<HTMLDivElement>(null);
  const [emptyHeight, setEmptyHeight] = useState(newest ? undefined : items.length * guessedHeight);
  useEffect(() => {
    const element = box.current;
    if (!element) return;
    return scroller.watch(element, (near) => {
      if (near) setEmptyHeight(undefined);
      else if (!inUse(element)) setEmptyHeight(element.getBoundingClientRect().height);
    });
  }, [scroller]);
  useLayoutEffect(() => {
    if (box.current) box.current.style.height = emptyHeight === undefined ? "" : `${emptyHeight}px`;
  }, [emptyHeight]);
  return (
    <div class="stretch" ref={box}>
      {emptyHeight === undefined &&
        items.map((item) => <BlockView key={item} id={id} item={item} scroller={scroller} />)}
    </div>
  );
}

function inUse(element: Element): boolean {
  const playing = [...element.querySelectorAll<HTMLMediaElement>("audio, video")].some(({ paused }) => !paused);
  return playing || element.matches(":focus-within") || getSelection()?.containsNode(element, true) === true;
}
