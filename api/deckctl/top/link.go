package top

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"deckd/api/client"
	"deckd/api/deckctl/cli"
)

const (
	// backlog bounds what waits to be drawn. Beyond it the stream waits, and deckd sends a snapshot to one that falls behind.
	backlog = 4096
	// batchEvery makes a busy fleet cost ten layouts a second, and not one for each patch.
	batchEvery = 100 * time.Millisecond
	touchEvery = 10 * time.Second
)

// news is a message of the stream or, without one, whether deckd is away.
type news struct {
	message client.Message
	away    bool
}

// link brings the stream to the model.
type link struct {
	follower cli.Follower
	queue    chan news
	// pause ends the stream, and with it deckd's belief that a person watches.
	pause     func()
	touchedAt time.Time
}

func newLink(env *cli.Env) *link {
	return &link{follower: cli.Follower{Env: env}, queue: make(chan news, backlog), pause: func() {}}
}

func (l *link) resume(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	l.touchedAt = time.Time{}
	l.pause = func() {
		cancel()
		<-ended
	}
	put := func(n news) {
		select {
		case l.queue <- n:
		case <-ctx.Done():
		}
	}
	l.follower.Away = func(away bool) { put(news{away: away}) }
	go func() {
		defer close(ended)
		defer l.follower.Pause()
		for ctx.Err() == nil {
			if message, err := l.follower.Next(ctx); err == nil {
				put(news{message: message})
			}
		}
	}()
}

// touch keeps alerts off the phone while a person is at this keyboard.
func (l *link) touch(ctx context.Context, now time.Time) {
	if now.Sub(l.touchedAt) >= touchEvery {
		l.touchedAt = now
		go l.follower.Touch(ctx)
	}
}

// listen waits for news, and takes all that there is.
func (l *link) listen() tea.Msg {
	time.Sleep(batchEvery)
	batch := []news{<-l.queue}
	for range len(l.queue) {
		batch = append(batch, <-l.queue)
	}
	return batch
}
