import type { Estimate } from "../api/schema.gen";

export interface Scale {
  /** From 0 to 1 on the axis, and past those off it. */
  share: (usd: number) => number;
  ticks: number[];
  logarithmic: boolean;
}

/** One wide interval must not crowd all points together, so the axis covers none further than this factor. */
const reach = 2;

/** An axis for costs, with about `room` ticks. It is logarithmic where they differ tenfold and none is free. */
export function costScale(costs: Estimate[], room: number): Scale {
  const values = costs.map(({ value }) => value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const top = Math.min(reach * most, Math.max(...costs.map(({ value, high }) => high ?? value))) || 1;
  if (least > 0 && most > 10 * least) {
    const [from, to] = [Math.log10(least / reach), Math.log10(top * 1.15)];
    const all = roundNumbers(
      10 ** from,
      10 ** to,
      3 * (to - from) <= room ? [1, 2, 5] : 2 * (to - from) <= room ? [1, 3] : [1],
    );
    const ticks = all.filter((_, i) => i % Math.ceil(all.length / room) === 0);
    return { share: (usd) => (Math.log10(usd) - from) / (to - from), ticks, logarithmic: true };
  }
  const [step = top] = roundNumbers(top / room, top * 10, [1, 2, 5]);
  const end = top * 1.08;
  const ticks = Array.from({ length: Math.floor(end / step) + 1 }, (_, i) => i * step);
  return { share: (usd) => usd / end, ticks, logarithmic: false };
}

function roundNumbers(from: number, to: number, digits: number[]): number[] {
  const numbers = [];
  for (let power = Math.floor(Math.log10(from)); 10 ** power <= to; power++)
    numbers.push(...digits.map((digit) => digit * 10 ** power));
  return numbers.filter((number) => number >= from && number <= to);
}
