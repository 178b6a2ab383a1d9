package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"deckd/actors/deck"
	"deckd/actors/replica"
)

const (
	// chunkBytes keeps a notification, sealed and in base64, under PostgreSQL's 8000 bytes.
	chunkBytes    = 5800
	maxUnsent     = 64 << 20
	notifyTimeout = 10 * time.Second
)

// bus carries messages between replicas by LISTEN and NOTIFY. Any role of the database can use those, so each is sealed with the store's secret.
type bus struct {
	id, prefix     string
	seal           cipher.AEAD
	listen, notify *pgx.Conn
	wake           chan struct{}

	mu     sync.Mutex
	unsent map[string][]byte // by receiver; messages with their lengths
	size   int
}

// JoinBus listens under an id.
func (s *Store) JoinBus(ctx context.Context, url, id string) (_ replica.Bus, err error) {
	key := sha256.Sum256([]byte(s.secret))
	block, _ := aes.NewCipher(key[:]) // The size is right.
	b := &bus{id: id, prefix: "deckd_" + s.machine + "_", wake: make(chan struct{}, 1), unsent: map[string][]byte{}}
	if b.seal, err = cipher.NewGCMWithRandomNonce(block); err != nil {
		return nil, err
	}
	if b.listen, err = connect(ctx, url); err != nil {
		return nil, err
	}
	if _, err = b.listen.Exec(ctx, `LISTEN `+pgx.Identifier{b.prefix}.Sanitize()+`; LISTEN `+pgx.Identifier{b.prefix + id}.Sanitize()); err == nil {
		b.notify, err = connect(ctx, url)
	}
	if err != nil {
		return nil, errors.Join(err, b.listen.Close(ctx))
	}
	return b, nil
}

// Send implements replica.Bus.
func (b *bus) Send(to string, parts ...[]byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if message := slices.Concat(parts...); b.size <= maxUnsent {
		b.unsent[to] = append(binary.BigEndian.AppendUint32(b.unsent[to], uint32(len(message))), message...) //nolint:gosec // It is bounded.
		b.size += len(message)
	}
	deck.Signal(b.wake)
}

// Serve implements replica.Bus.
func (b *bus) Serve(ctx context.Context, receive func(from string, message []byte)) error {
	defer b.listen.Close(context.Background())
	defer b.notify.Close(context.Background())
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return b.flush(ctx) })
	both.Go(func() error { return b.hear(ctx, receive) })
	return both.Wait()
}

// flush sends all that has gathered in one transaction, so a listener gets whole messages or none of them.
func (b *bus) flush(ctx context.Context) error {
	for count := 0; ; {
		select {
		case <-b.wake:
		case <-ctx.Done():
			return ctx.Err()
		}
		b.mu.Lock()
		unsent, size := b.unsent, b.size
		b.unsent, b.size = map[string][]byte{}, 0
		b.mu.Unlock()
		if size > maxUnsent {
			return errors.New("the database does not keep up with the replicas' messages")
		}
		var channels, payloads []string
		for to, messages := range unsent {
			for chunk := range slices.Chunk(messages, chunkBytes) {
				count++
				head := fmt.Sprint(b.id, " ", count, " ")
				sealed := b.seal.Seal(nil, nil, chunk, []byte(b.prefix+to+" "+head))
				channels, payloads = append(channels, b.prefix+to), append(payloads, head+base64.StdEncoding.EncodeToString(sealed))
			}
		}
		sending, cancel := context.WithTimeout(ctx, notifyTimeout)
		_, err := b.notify.Exec(sending, `SELECT count(pg_notify(c, p)) FROM unnest($1::text[], $2::text[]) AS sent (c, p)`, channels, payloads)
		if cancel(); err != nil {
			return err
		}
	}
}

func (b *bus) hear(ctx context.Context, receive func(from string, message []byte)) error {
	counts, partial := map[string]int{}, map[string][]byte{}
	for {
		heard, err := b.listen.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		fields := strings.SplitAfterN(heard.Payload, " ", 3)
		from := strings.TrimSpace(fields[0])
		if len(fields) != 3 || from == b.id {
			continue
		}
		count, _ := strconv.Atoi(strings.TrimSpace(fields[1]))
		sealed, _ := base64.StdEncoding.DecodeString(fields[2]) // What is malformed does not open.
		data, err := b.seal.Open(partial[from], nil, sealed, []byte(heard.Channel+" "+fields[0]+fields[1]))
		if err != nil || count <= counts[from] {
			continue
		}
		for counts[from] = count; len(data) >= 4 && len(data)-4 >= int(binary.BigEndian.Uint32(data)); {
			end := 4 + int(binary.BigEndian.Uint32(data))
			receive(from, data[4:end:end])
			data = data[end:]
		}
		if partial[from] = data; len(data) == 0 {
			delete(partial, from)
		}
	}
}
