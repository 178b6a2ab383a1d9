import { call, Refusal } from "../api/client";
import type { Upload } from "../api/schema.gen";

const partBytes = 512 * 1024;
/** Enough for a part on a slow phone. */
const partDeadline = 60_000;
const tries = 3;

// What the agents' providers take. deckd checks the bytes; only a browser can redraw.
const maxImageBytes = 3.75 * 1024 * 1024;
const maxImageSide = 8000;
const redrawnSide = 2048;

/** A photo that is too large for an agent is redrawn at the size that the agent would make it anyway. */
export async function fitImage(file: File): Promise<File> {
  if (!/^image\/(png|jpeg|gif|webp)$/.test(file.type)) return file;
  const picture = await createImageBitmap(file).catch(() => undefined);
  if (!picture) return file;
  try {
    const side = Math.max(picture.width, picture.height);
    if (file.size <= maxImageBytes && side <= maxImageSide) return file;
    const scaled = (length: number) => Math.ceil(length * Math.min(1, redrawnSide / side));
    const canvas = new OffscreenCanvas(scaled(picture.width), scaled(picture.height));
    const pen = canvas.getContext("2d");
    if (!pen) return file;
    pen.fillStyle = "white"; // JPEG would turn what is transparent black.
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
    const smaller = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
    return new File([smaller], file.name.replace(/(\.[^.]*)?$/, ".jpg"));
  } finally {
    picture.close();
  }
}

export async function upload(chat: string, file: File, cancel: AbortSignal, onProgress: (share: number) => void) {
  const signal = () => AbortSignal.any([cancel, AbortSignal.timeout(partDeadline)]);
  const announcement = { name: file.name, size: file.size };
  let state: Upload = await call("startUpload", { params: { id: chat }, body: announcement, signal: signal() });
  for (let failures = 0; state.received < state.size; ) {
    const { id, received: offset } = state;
    // Read first, so that a folder or a vanished file is not taken for a lost link.
    const body = new Blob([await file.slice(offset, offset + partBytes).arrayBuffer()]);
    try {
      state = await call("sendUpload", { params: { upload: id, offset }, body, signal: signal() });
      failures = 0;
    } catch (failure) {
      if (failure instanceof Refusal || cancel.aborted || ++failures === tries) throw failure;
    }
    onProgress(state.received / state.size);
  }
  return state;
}
