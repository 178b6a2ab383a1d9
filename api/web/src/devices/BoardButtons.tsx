import { useState } from "preact/hooks";
import type { Device } from "../api/schema.gen";
import { BoardUpdate } from "./BoardUpdate";
import { AdoptBoard, BoardWifi } from "./BoardWifi";
import { isCableless } from "./kinds";

/** What only a Deck Link board can do. */
export function BoardButtons({ device }: { device: Device }) {
  const [open, setOpen] = useState<"wifi" | "update">();
  const close = () => setOpen(undefined);
  if (device.kind !== "serial") return null;
  return (
    <>
      {!isCableless(device) && (
        <button type="button" onClick={() => setOpen("wifi")}>
          Wi-Fi
        </button>
      )}
      {device.hardware?.notes?.cert_serial && (
        <button type="button" onClick={() => setOpen("update")}>
          Update
        </button>
      )}
      {open === "wifi" && <BoardWifi device={device} onClose={close} />}
      {open === "update" && <BoardUpdate device={device} onClose={close} />}
    </>
  );
}

export function AdoptButton() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Adopt a Wi-Fi board
      </button>
      {open && <AdoptBoard onClose={() => setOpen(false)} />}
    </>
  );
}
