import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

export interface Bars {
  labels: string[];
  /** From the bottom of the stack up. */
  layers: { values: (number | null)[]; colour: string }[];
  format: (value: number) => string;
  onPoint: (index: number | undefined) => void;
}

export interface Plot {
  point: (index: number) => void;
  destroy: () => void;
}

/** Draws stacked bars that fill an element, in its font, colour and border colour. */
export function draw(frame: HTMLElement, { labels, layers, format, onPoint }: Bars): Plot {
  const style = getComputedStyle(frame);
  const axis = { stroke: style.color, font: `12px ${style.fontFamily}`, ticks: { show: false } };
  // uPlot does not stack, so each layer reaches up from zero, and the lower ones are drawn over it.
  let tops = labels.map(() => 0);
  const stacked = layers
    .map(({ values, colour }) => ({ colour, tops: (tops = tops.map((top, i) => top + (values[i] ?? 0))) }))
    .reverse();
  const size = () => ({ width: frame.clientWidth, height: frame.clientHeight });
  const plot = new uPlot(
    {
      ...size(),
      padding: [8, 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      scales: {
        x: { time: false, range: [-0.5, labels.length - 0.5] },
        y: { range: (_plot, _min, max) => [0, max * 1.05 || 1] },
      },
      axes: [
        {
          ...axis,
          grid: { show: false },
          size: 28,
          space: 70,
          incrs: [1, 2, 3, 7, 14, 28, 56, 91, 182, 364, 728, 1456],
          values: (_plot, ticks) => ticks.map((tick) => labels[tick] ?? ""),
        },
        {
          ...axis,
          grid: { stroke: style.borderTopColor, width: 1 },
          size: (_plot, values: string[] | null) => 14 + 7 * Math.max(0, ...(values ?? []).map(({ length }) => length)),
          space: 45,
          values: (_plot, ticks) => ticks.map(format),
        },
      ],
      series: [
        {},
        ...stacked.map(({ colour }) => ({
          fill: colour,
          width: 0,
          points: { show: false },
          paths: uPlot.paths.bars?.({ size: [0.75, 64] }),
        })),
      ],
      hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
    },
    [labels.map((_, i) => i), ...stacked.map(({ tops }) => tops)],
    frame,
  );
  const observer = new ResizeObserver(() => plot.setSize(size()));
  observer.observe(frame);
  return {
    point: (index) => plot.setCursor({ left: plot.valToPos(index, "x"), top: 1 }),
    destroy() {
      observer.disconnect();
      plot.destroy();
    },
  };
}
