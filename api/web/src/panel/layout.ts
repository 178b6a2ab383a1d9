interface Layout {
  columns: number;
  rows: number;
  /** The side of a critter, in whole multiples of its art. */
  critter: number;
}

export const gap = 4;
/** The least that holds a critter and a name, and that a finger can hit. */
const smallest = { width: 72, height: 78 };
const art = 20;
/** What a tile's name and state take of its height. */
const words = 38;

const along = (length: number, tile: number) => Math.max(1, Math.floor((length + gap) / (tile + gap)));
const share = (length: number, tiles: number) => (length + gap) / tiles - gap;

/** The grid with the largest tiles that holds `count` of them, or else as many as fit. */
export function layOut(count: number, width: number, height: number): Layout {
  const most = { columns: along(width, smallest.width), rows: along(height, smallest.height) };
  const sideOf = ({ columns, rows }: typeof most) => Math.min(share(width, columns), share(height, rows) - words);
  const best = Array.from({ length: most.columns }, (_, i) => ({ columns: i + 1, rows: Math.ceil(count / (i + 1)) }))
    .filter(({ rows }) => rows > 0 && rows <= most.rows)
    .reduce<typeof most | undefined>((a, b) => (a && sideOf(a) >= sideOf(b) ? a : b), undefined);
  const grid = best ?? most;
  return { ...grid, critter: art * Math.min(12, Math.max(2, Math.floor((sideOf(grid) * 0.8) / art))) };
}
