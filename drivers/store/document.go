package store

import "context"

// machineDocument reads a table that has one document for each machine. A missing one is the zero value.
func machineDocument[T any](ctx context.Context, s *Store, table string) (document T, err error) {
	rows, err := collect(ctx, s.reader, scanDocument[T], `SELECT data FROM `+table+` WHERE machine = ?`, s.machine)
	if len(rows) > 0 {
		document = rows[0]
	}
	return document, err
}

func (s *Store) setMachineDocument(ctx context.Context, table string, document any) error {
	data, err := encode(document)
	if err != nil {
		return err
	}
	return s.writer.exec(s.unwatched(ctx), `INSERT INTO `+table+` (machine, data) VALUES (?, ?) ON CONFLICT (machine) DO UPDATE SET data = excluded.data`, s.machine, data)
}
