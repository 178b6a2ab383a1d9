import { computed, effect, signal } from "@preact/signals";
import { call } from "../api/client";
import { token } from "../api/token";
import { useQuery } from "../api/useQuery";
import { topics } from "../state/topics";
import { type Driven, isDriven } from "./kinds";

/** Unknown until it has loaded, which takes the admin scope. */
export const hardware = signal<Driven[] | undefined>(undefined);

export const hasHardware = computed(() => Boolean(hardware.value?.length));

export const loadHardware = async () => void (hardware.value = (await call("listDevices")).filter(isDriven));

/** For a change of which the stream says nothing. */
export function refreshHardware() {
  topics.devices.value++;
}

/** Keeps the list current enough for the navigation, while it is rendered. */
export function FollowHardware() {
  useQuery(loadHardware, topics.devices.value);
  return null;
}

effect(() => {
  if (!token.value) hardware.value = undefined;
});
