import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Props {
  /** What the button offers to show, such as "the whole diff". */
  whole: string;
  /** Keep the end in view: a reply's question tends to come last. */
  tail?: boolean;
  children: ComponentChildren;
}

/** Limits the height of long text, and always says when some is out of sight. */
export function Clamp({ whole, tail, children }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    const content = frame.current?.firstElementChild;
    if (!content || open) return;
    const observer = new ResizeObserver(() =>
      setOverflows(content.clientHeight > (frame.current?.clientHeight ?? 0) + 1),
    );
    observer.observe(content);
    return () => observer.disconnect();
  }, [open]);
  return (
    <div class={`clamp ${tail ? "tail" : ""} ${open ? "open" : overflows ? "cut" : ""}`}>
      <div class="frame" ref={frame}>
        <div>{children}</div>
      </div>
      {overflows && (
        <button type="button" class="link" aria-expanded={open} aria-keyshortcuts="m" onClick={() => setOpen(!open)}>
          {open ? "Show less" : `Show ${whole}`}
        </button>
      )}
    </div>
  );
}
