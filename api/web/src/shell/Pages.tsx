interface Props {
  /** Where each page up to the present one begins. */
  trail: string[];
  /** Where the next older one begins, if there may be one. */
  next?: string;
  onChange: (trail: string[]) => void;
}

export function Pages({ trail, next, onChange }: Props) {
  if (trail.length === 0 && !next) return null;
  return (
    <div class="actions">
      <button type="button" disabled={trail.length === 0} onClick={() => onChange(trail.slice(0, -1))}>
        Newer
      </button>
      <button type="button" disabled={!next} onClick={() => next && onChange([...trail, next])}>
        Older
      </button>
    </div>
  );
}
