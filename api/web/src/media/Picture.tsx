import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Words } from "../text/Text";
import type { Source } from "./source";

interface Props {
  name: string;
  source: Source;
}

/** An image that a click enlarges. */
export function Picture({ name, source }: Props) {
  const [enlarged, setEnlarged] = useState(false);
  return (
    <>
      <button type="button" class="picture" aria-label={`Enlarge ${name}`} onClick={() => setEnlarged(true)}>
        {source.url && <img src={source.url} alt={name} decoding="async" onError={source.onError} />}
      </button>
      {enlarged && <Enlarged name={name} source={source} onClose={() => setEnlarged(false)} />}
    </>
  );
}

function Enlarged({ name, source, onClose }: Props & { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [actualSize, setActualSize] = useState(false);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    // Keys stay here, since Escape stops a turn in the view behind.
    <dialog ref={dialog} class="enlarged" aria-label={name} onClose={onClose} onKeyDown={(e) => e.stopPropagation()}>
      <div class="actions">
        <strong class="grow">
          <Words text={name} />
        </strong>
        <button type="button" aria-pressed={actualSize} onClick={() => setActualSize(!actualSize)}>
          Actual size
        </button>
        <button type="button" onClick={close}>
          Close
        </button>
      </div>
      <div class={actualSize ? "canvas actual" : "canvas"} tabIndex={0} onClick={close}>
        <img src={source.url} alt={name} onError={source.onError} />
      </div>
    </dialog>
  );
}
