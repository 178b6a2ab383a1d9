import { computed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { now } from "../state/clock";
import { formatAge, formatMoment } from "./format";

export function Age({ at }: { at: string }) {
  // As a signal, the text changes without a render, and only when it differs.
  return useMemo(
    () => (
      <time class="age" dateTime={at} title={formatMoment(at)}>
        {computed(() => formatAge(now.value - Date.parse(at)))}
      </time>
    ),
    [at],
  );
}
