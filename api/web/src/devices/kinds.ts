import type { Device, DeviceKind } from "../api/schema.gen";

export type HardwareKind = Exclude<DeviceKind, "browser" | "token" | "panel">;

export type Setting = "baud" | "brightness" | "orientation";

export interface Kind {
  name: string;
  /** Absent where the device calls deckd by itself. */
  address?: { label: string; example: string };
  /** What a scan does, if the kind has one. */
  scan?: string;
  settings: Setting[];
  /** It has keys, so that admitting it means something. */
  answers?: boolean;
  /** What is left to do after adding it. */
  next?: string;
}

const bluetooth = {
  address: { label: "Bluetooth address", example: "11:75:58:0A:1B:2C" },
  scan: "Listens on Bluetooth for up to 15 seconds.",
  settings: ["brightness"],
} satisfies Partial<Kind>;

const plugin = {
  settings: [],
  answers: true,
  next: "Install deckd’s plugin in its app, which then calls by itself.",
} satisfies Partial<Kind>;

export const kinds: Record<HardwareKind, Kind> = {
  serial: {
    name: "Serial board",
    address: { label: "Port", example: "/dev/ttyACM0" },
    scan: "Lists the serial ports of deckd’s machine.",
    settings: ["baud", "orientation"],
    answers: true,
    next: "It only views until you admit it.",
  },
  pixoo: {
    name: "Divoom Pixoo",
    address: { label: "Host", example: "192.168.1.40" },
    scan: "Looks on the network for up to 15 seconds.",
    settings: ["brightness"],
  },
  timebox: { name: "Timebox Mini", ...bluetooth },
  idotmatrix: { name: "iDotMatrix", ...bluetooth },
  streamdeck: { name: "Stream Deck", ...plugin },
  ulanzi: { name: "Ulanzi D200", ...plugin },
  android: {
    name: "Android over USB",
    address: { label: "Serial number", example: "R58M12ABCDE" },
    scan: "Asks adb for its devices.",
    settings: [],
    next: "Test opens the panel view on it; pair that like any browser.",
  },
  eink: {
    name: "E-ink reader",
    address: { label: "Screen size", example: "800x480" },
    settings: [],
    next: "It gets a token, with which it pulls its picture.",
  },
};

/** A device that deckd drives. */
export type Driven = Device & Required<Pick<Device, "hardware" | "link">> & { kind: HardwareKind };

export const isDriven = (device: Device): device is Driven => Boolean(device.hardware && device.link);

/** An adopted board has no port. */
export const isCableless = ({ hardware }: Device) => Boolean(hardware?.address.startsWith("wifi:"));
