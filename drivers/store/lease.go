package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"deckd/actors/deck"
)

const (
	leaderLock = `hashtext('deckd leader ' || current_schema())`
	redial     = 200 * time.Millisecond
	// headStart lets the one that led before an outage take its lease again.
	headStart = 2 * time.Second
	// LeaseLag is how long the database may take to notice that the holder of a lease has ended.
	LeaseLag = time.Second
)

// ErrDeposed means that another replica has taken the lead.
var ErrDeposed = errors.New("another deckd has taken the lead of this database")

// Lease is the lead among the replicas that share a database. It is an advisory lock, and so ends with its connection.
type Lease struct {
	url  string
	conn *pgx.Conn
}

func connect(ctx context.Context, url string) (*pgx.Conn, error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, cannotOpen(err)
	}
	// The server is to notice within ten seconds that a host has died, and to end no session for waiting.
	_, err = conn.Exec(ctx, `SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES
		('tcp_keepalives_idle', '4'), ('tcp_keepalives_interval', '2'), ('tcp_keepalives_count', '3'), ('tcp_user_timeout', '10000'), ('synchronous_commit', 'off'),
		('idle_session_timeout', '0')) AS v (name, wanted) USING (name)`)
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

func tryLock(ctx context.Context, conn *pgx.Conn) (taken bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock(`+leaderLock+`)`).Scan(&taken)
	return taken, err
}

// TryLease returns nil if another deckd still leads when its patience is over.
func TryLease(ctx context.Context, url string, patience time.Duration) (*Lease, error) {
	conn, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(patience); ; {
		taken, err := tryLock(ctx, conn)
		if taken {
			return &Lease{url, conn}, nil
		}
		if err != nil || time.Now().After(deadline) || !deck.Sleep(ctx, redial) {
			_ = conn.Close(ctx) // It holds nothing.
			return nil, err
		}
	}
}

// AwaitLease waits for the lead, through any outage of the database. It returns nil once ctx has ended.
// It asks again and again, since a statement that waits for the lock would keep VACUUM from every row that dies meanwhile.
func AwaitLease(ctx context.Context, url string) *Lease {
	for first := redial; ; first = headStart {
		conn, err := connect(ctx, url)
		for wait := first; err == nil && deck.Sleep(ctx, wait); wait = redial {
			var taken bool
			if taken, err = tryLock(ctx, conn); taken {
				return &Lease{url, conn}
			}
		}
		if conn != nil {
			_ = conn.Close(ctx)
		}
		if !deck.Sleep(ctx, redial) {
			return nil
		}
	}
}

// Keep holds the lease until ctx ends, and takes it again after an outage unless another has led meanwhile.
func (l *Lease) Keep(ctx context.Context, s *Store) error {
	for {
		_, _ = l.conn.WaitForNotification(ctx) // None comes, so it returns when the connection ends.
		if !deck.Sleep(ctx, redial) {
			return nil
		}
		again, err := TryLease(ctx, l.url, 0)
		if err != nil {
			continue
		}
		if again == nil {
			return ErrDeposed
		}
		l.Close()
		if l.conn = again.conn; errors.Is(s.checkTerm(ctx, l.conn), ErrDeposed) {
			return ErrDeposed
		}
	}
}

// Close gives the lead up.
func (l *Lease) Close() { _ = l.conn.Close(context.Background()) }
