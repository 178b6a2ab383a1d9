package tui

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

// News is a message of the stream or, without one, whether deckd is away.
type News struct {
	Message client.Message
	Away    bool
}

// Link brings the board's stream to a model, which counts as a person watching.
type Link struct {
	Follower cli.Follower
	queue    chan News
	// Pause ends the stream, and with it deckd's belief that a person watches.
	Pause     func()
	touchedAt time.Time
}

// NewLink returns a link that is paused.
func NewLink(env *cli.Env) *Link {
	return &Link{Follower: cli.Follower{Env: env}, queue: make(chan News, backlog), Pause: func() {}}
}

// Resume follows the stream until Pause.
func (l *Link) Resume(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	l.touchedAt = time.Time{}
	l.Pause = func() {
		cancel()
		<-ended
	}
	put := func(n News) {
		select {
		case l.queue <- n:
		case <-ctx.Done():
		}
	}
	l.Follower.Away = func(away bool) { put(News{Away: away}) }
	go func() {
		defer close(ended)
		defer l.Follower.Pause()
		for ctx.Err() == nil {
			if message, err := l.Follower.Next(ctx); err == nil {
				put(News{Message: message})
			}
		}
	}()
}

// Touch keeps alerts off the phone while a person is at this keyboard.
func (l *Link) Touch(ctx context.Context, now time.Time) {
	if now.Sub(l.touchedAt) >= touchEvery {
		l.touchedAt = now
		go l.Follower.Touch(ctx)
	}
}

// Listen waits for news, and takes all that there is.
func (l *Link) Listen() tea.Msg {
	time.Sleep(batchEvery)
	return Drain(l.queue)
}

// Drain waits for an item, and takes all that there are.
func Drain[T any](queue chan T) []T {
	batch := []T{<-queue}
	for range len(queue) {
		batch = append(batch, <-queue)
	}
	return batch
}
