package hub

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// FleetStore keeps what workers send besides sessions and events.
type FleetStore interface {
	AlertStore
	HeldFigures(ctx context.Context, machine string) (wire.Held, error)
	// SaveFigures also removes those with the same keys from the machine's former selves.
	SaveFigures(ctx context.Context, machine string, former []string, figures wire.Figures) error
}

// MachineName returns a worker's, even if its token is gone.
func (h *Hub) MachineName(id string) string { return h.machine(id).Name }

// takeFigures serves the streams that a worker opens after its feed, one at a time.
func (l *link) takeFigures(ctx context.Context) {
	defer l.Problems.Contain("the figures of " + l.worker.Name)
	for {
		stream, err := l.streams.AcceptStreamWithContext(ctx)
		if err != nil {
			return
		}
		l.answerFigures(ctx, stream)
	}
}

func (l *link) answerFigures(ctx context.Context, stream net.Conn) {
	defer stream.Close()
	lines := wire.NewFeed(stream)
	var figures wire.Figures
	var held wire.Held
	_, err := lines.Read(&figures)
	if err == nil {
		held, err = l.storeFigures(ctx, figures)
	}
	if err != nil {
		held = wire.Held{Error: err.Error()}
	}
	_ = stream.SetWriteDeadline(time.Now().Add(wire.Patience))
	_ = lines.Write(held) // The worker notices, and asks again.
}

// storeFigures takes turns with all other links, so that events never wait behind more than one.
func (l *link) storeFigures(ctx context.Context, figures wire.Figures) (wire.Held, error) {
	if !sound(figures) {
		return wire.Held{}, errors.New("a figure is malformed")
	}
	l.figuring.Lock()
	defer l.figuring.Unlock()
	if err := ctx.Err(); err != nil {
		return wire.Held{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	if figures.List {
		return l.Fleet.HeldFigures(ctx, l.worker.ID)
	}
	err := l.Fleet.SaveFigures(ctx, l.worker.ID, l.formerSelves(), figures)
	if err == nil && len(figures.Episodes) > 0 {
		l.publish(News{Episodes: true})
	}
	return wire.Held{}, err
}

// formerSelves are the machines that had the worker's name and have no token. One that was installed anew reads their transcripts again.
func (l *link) formerSelves() (ids []string) {
	var namesakes []deck.Machine
	l.mu.RLock()
	for id, m := range l.machines {
		if id != l.worker.ID && m.Name == l.worker.Name {
			namesakes = append(namesakes, m.Machine)
		}
	}
	l.mu.RUnlock()
	for _, m := range namesakes {
		if !l.Admitted(m.Device) {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// sound keeps one worker from spoiling the sums and scorecards of all.
func sound(figures wire.Figures) bool {
	const most, year9999 = 1 << 50, 253370764800 / (15 * 60)
	for _, figure := range figures.Usage {
		if len(figure.Key) > 2*deck.NameLimit || figure.Value != nil && slices.ContainsFunc(figure.Value.Sums, func(s deck.QuarterSum) bool {
			counts := []int64{s.Quarter, s.Input, s.Output, s.CacheWrite, s.CacheRead, s.Responses, s.Unpriced, int64(s.Cost)}
			return slices.Min(counts) < 0 || slices.Max(counts) > most || s.Quarter > year9999
		}) {
			return false
		}
	}
	within := func(number *float64, most float64) bool { return number == nil || 0 <= *number && *number <= most }
	return !slices.ContainsFunc(figures.Episodes, func(figure wire.Figure[deck.Episode]) bool {
		e := figure.Value
		return !deck.ValidID(figure.Key) || e != nil && (e.ID != figure.Key || !within(e.Score, 1) || !within(e.CostUSD, most) || e.Seconds > most)
	})
}
