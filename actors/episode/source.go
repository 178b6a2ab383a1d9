package episode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

// source is the record of one session, apart from its transcript and its events.
type source struct {
	id      string
	dossier ledger.Dossier
	// seen is zero for a session that deckd never saw run.
	seen    deck.SessionDetail
	duty    duty
	witness witness
	// promptedAt is when deckd last saw a turn begin.
	promptedAt time.Time
	now        time.Time
}

// source gathers what bears on a session's episodes from a time on.
func (e *Episodes) source(ctx context.Context, session string, from time.Time) (*source, error) {
	s := &source{id: session, now: time.Now()}
	var err error
	if s.seen, err = e.seen(ctx, session); err != nil {
		return nil, err
	}
	if s.dossier, err = e.Ledger.Dossier(ctx, session, from.Add(-deck.EpisodeGap)); err != nil || s.seen.ID == "" {
		return s, err
	}
	if s.duty, err = e.dutyOf(ctx, session); err != nil {
		return nil, err
	}
	err = e.eachEvent(ctx, session, func(event *deck.Event) bool {
		s.witness.add(event)
		return event.Kind != deck.KindPrompt || event.At.After(from.Add(-lag))
	})
	if len(s.witness.turns) > 0 {
		s.promptedAt = s.witness.turns[0].at
	}
	return s, err
}

func (e *Episodes) seen(ctx context.Context, session string) (deck.SessionDetail, error) {
	if live, ok := e.Live(session); ok {
		return live, nil
	}
	state, err := e.Store.Session(ctx, session)
	if deck.CodeOf(err) == deck.NotFound {
		return deck.SessionDetail{}, nil
	}
	return state.View(""), err
}

func (s *source) agent() string { return cmp.Or(s.dossier.Agent, s.seen.Agent) }

func (s *source) stamp() Stamp {
	stamp := Stamp{Edition: s.dossier.Edition, TaskEvent: s.duty.lastEvent()}
	if s.seen.State == deck.Ended {
		stamp.EndedAt = s.seen.Since.UnixMilli()
	} else if s.seen.ID != "" {
		stamp.EndedAt = StillLive
	}
	return stamp
}

// unreadable is a fault of a transcript, as against one of the store.
type unreadable struct{ error }

func ofTranscript(err error) bool { return errors.As(err, new(unreadable)) }

// stories gives a session's episodes, the latest first, while use returns true.
func (e *Episodes) stories(ctx context.Context, s *source, use func(story *deck.Story, cut *span) bool) error {
	sparse, told := false, false
	c := &cutter{copiedThrough: s.dossier.CopiedThrough, onDuty: s.duty.covers, automatic: s.witness.automatic, clock: s.dossier.UpdatedAt}
	c.emit = func(cut *span) bool { return use(e.story(s, cut, sparse), cut) }
	if reader := e.Readers[s.agent()]; reader != nil && (s.dossier.ID != "" || s.seen.Seat != deck.Seat{}) {
		past := deck.Past{Session: s.id, Dir: cmp.Or(s.dossier.Cwd, s.seen.Seat.Dir), Transcript: s.seen.Seat.Transcript}
		err := reader.Reread(ctx, past, func(block deck.Block) bool {
			if told = true; block.Kind == deck.UserBlock {
				block.Dir = e.workplace(past.Dir, block.Dir)
			}
			return c.add(block)
		})
		if err != nil {
			return cmp.Or(ctx.Err(), error(unreadable{fmt.Errorf("read the transcript: %w", err)}))
		}
	}
	if told || s.seen.ID == "" {
		c.finish()
		return nil
	}
	sparse = true
	t := teller{cutter: c}
	err := e.eachEvent(ctx, s.id, t.add)
	if err == nil {
		t.finish()
	}
	return err
}

// workplace is the session's own folder, unless a turn ran in another project.
func (e *Episodes) workplace(own, dir string) string {
	if dir == "" || own == "" || dir == own {
		return dir
	}
	project := e.ProjectOf(dir)
	if project == e.ProjectOf(own) || strings.HasPrefix(dir, own+string(filepath.Separator)) && e.RepoStamp(dir) == "" {
		return own
	}
	return project
}

func (e *Episodes) story(s *source, cut *span, sparse bool) *deck.Story {
	story := &deck.Story{Exchanges: cut.turns, Sparse: sparse, Dir: cmp.Or(s.dossier.Cwd, s.seen.Seat.Dir, s.seen.Cwd)}
	story.Episode = deck.Episode{
		ID: cut.id(s.id), Session: s.id, Agent: s.agent(), Project: s.dossier.Project, Boundary: cut.boundary,
		Title: cmp.Or(deck.Line(cut.turns[0].Prompt, deck.NameLimit), s.title()),
		Turns: len(cut.turns), Calls: cut.calls, StartedAt: cut.start(), EndedAt: cut.end(),
	}
	if cut.dir != "" && cut.dir != story.Dir {
		story.Dir, story.Project = cut.dir, e.ProjectOf(cut.dir)
	} else if story.Project == "" && s.seen.Seat.Dir != "" {
		story.Project = e.ProjectOf(s.seen.Seat.Dir)
	}
	story.Project = cmp.Or(story.Project, story.Dir) // Such a path may have come over TCP, and is only shown.
	if cut.onDuty {
		story.Role, story.Work = s.duty.role, s.duty.workOf(cut)
		story.Task, story.Title = story.Work.ID, story.Work.Title
		if story.Work.Workspace == deck.InRepo {
			story.Project = story.Work.Repo
		}
	} else if s.duty.role == deck.AsMain {
		story.Role = deck.AsMain
	}
	var took time.Duration
	for i := range cut.turns {
		took += cut.turns[i].EndedAt.Sub(cut.turns[i].At)
	}
	if story.Seconds = took.Seconds(); story.Boundary == "" {
		story.Boundary = s.boundary(story.EndedAt, cut.onDuty)
	}
	if last := &cut.turns[len(cut.turns)-1]; story.Boundary == deck.StillOpen && s.busy(story.EndedAt) && !s.promptedAt.After(last.EndedAt.Add(lag)) {
		last.Ending = deck.Unfinished
	}
	return story
}

func (s *source) title() string { return cmp.Or(s.dossier.Title, s.seen.Title) }

// boundary says what has ended the session's last episode by now.
func (s *source) boundary(end time.Time, onDuty bool) deck.Boundary {
	switch rest := end.Add(deck.EpisodeGap); {
	case onDuty && s.duty.running(s.id):
		return deck.StillOpen
	case onDuty:
		return deck.AtTaskEnd
	case s.seen.State == deck.Ended && s.seen.Since.Before(rest) && !s.seen.Since.Before(end.Add(-lag)):
		return endBoundary(s.seen.Reason)
	case s.now.Before(rest) || s.busy(end):
		return deck.StillOpen
	}
	return deck.AtIdleGap
}

// silence is how long a turn counts as running with no word from a session whose process deckd cannot watch.
const silence = 24 * time.Hour

// busy reports whether a turn runs or waits that belongs to the episode with this end.
func (s *source) busy(end time.Time) bool {
	return (s.seen.State == deck.Working || s.seen.State == deck.Waiting) && s.promptedAt.Before(end.Add(deck.EpisodeGap)) &&
		(s.seen.PID != 0 || s.now.Sub(s.seen.UpdatedAt) < silence)
}
