package task

import (
	"context"
	"errors"
	"time"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

var errOvertaken = errors.New("the task has moved on")

// setback ends a step, and its task's course, for a cause that trying again would not remove.
type setback struct {
	cause  deck.TaskCause
	reason string
}

func (s *setback) Error() string { return s.reason }

// step is one run of what a task is at.
type step struct {
	*Tasks
	ctx     context.Context
	id      string
	seq     int
	stirred chan struct{}
	task    Record // as last committed
}

func (s *step) run() (err error) {
	if s.task, err = s.Store.Task(s.ctx, s.id); err != nil {
		return err
	}
	if s.task.Seq != s.seq {
		s.writing.Lock()
		defer s.writing.Unlock()
		if s.task, err = s.Store.Task(s.ctx, s.id); err == nil {
			s.track(&s.task) // In case another deckd has moved it.
		}
		return err
	}
	if err = s.dismiss(); err == nil {
		err = s.do()
	}
	if failed, final := errors.AsType[*setback](err); final {
		return s.save(func(d *draft) { d.halt(failed.cause, failed.reason) })
	}
	return err
}

func (s *step) do() error {
	switch s.task.Step {
	case deck.StepPrepare:
		return s.prepare()
	case deck.StepWork:
		return s.work()
	case deck.StepVerify:
		return s.verify()
	case deck.StepReview:
		return s.review()
	case deck.StepPublish:
		return s.publish()
	case deck.StepMerge:
		return s.awaitMerge()
	case deck.StepGather:
		return s.gather()
	default:
		return s.close()
	}
}

// save commits an edit, unless the step has been overtaken.
func (s *step) save(edit func(*draft)) error {
	record, err := s.change(s.ctx, s.id, func(d *draft) error {
		if d.Seq != s.seq {
			return errOvertaken
		}
		edit(d)
		return nil
	})
	if err == nil {
		s.task = record
	}
	return err
}

func (s *step) giveUp(reason string) error {
	return s.save(func(d *draft) {
		if d.Step == deck.StepClose {
			d.Seq, d.Step = d.Seq+1, deck.NoStep
			d.log("task.untidy", "%s", reason)
		} else {
			d.halt(deck.CauseError, reason)
		}
	})
}

// pause waits for a stir or a time. It may return early, since a timer stands still while the machine sleeps.
func (s *step) pause(until time.Time) error {
	var alarm <-chan time.Time
	if !until.IsZero() {
		alarm = time.After(min(time.Until(until.Round(0)), longestSleep))
	}
	select {
	case <-s.stirred:
	case <-alarm:
	case <-s.ctx.Done():
	}
	return s.ctx.Err()
}

const longestSleep = 30 * time.Second

func (s *step) command() deck.Command { return deck.Command{By: deck.Principal{Name: "task " + s.id}} }

func (s *step) order() chat.Order { return chat.Order{Command: s.command(), Local: true} }

func (s *step) settings() (deck.RepoSettings, error) {
	settings, err := s.Settings(s.task.Repo)
	if err != nil {
		err = &setback{deck.CauseError, err.Error()}
	}
	return settings, err
}

// end ends a session that deckd drives. One that a person has taken to a terminal is theirs.
func (s *step) end(session, why string) error {
	if live, _ := s.Sessions.Live(session); live.Origin != deck.InChat {
		return nil
	}
	return s.Chats.End(s.ctx, session, why, s.command().By.Name)
}

// dismiss ends a worker that has been replaced, and a reviewer whose review is over.
func (s *step) dismiss() error {
	retired, critic := s.task.Retired, s.task.Critic
	if s.task.Step == deck.StepReview && s.task.CriticSeq == s.seq {
		critic = Seat{}
	}
	if retired == "" && critic.Dir == "" {
		return nil
	}
	if err := s.end(retired, "another worker has taken its task"); err != nil {
		return err
	}
	if critic.Dir != "" {
		if critic.Session == "" {
			critic.Session = s.unbriefed(critic)
		}
		if err := errors.Join(s.end(critic.Session, "its review is over"), s.Workspaces.TakeBack(s.ctx, s.task.Place, critic.Dir)); err != nil {
			return err
		}
	}
	return s.save(func(d *draft) {
		if d.Retired = ""; critic.Dir != "" {
			d.Critic = Seat{}
		}
	})
}

func (s *step) close() error {
	if !s.task.employs() {
		seat := s.task.Worker
		if seat.Dir = s.task.Place.Dir; seat.Session == "" {
			seat.Session = s.unbriefed(seat)
		}
		if err := s.end(seat.Session, "its task is "+string(s.task.Status)); err != nil {
			return err
		}
	}
	if err := s.clearMerged(); err != nil {
		return err
	}
	cost := s.cost(s.ctx, s.task.Sessions)
	return s.save(func(d *draft) { d.Seq, d.Step, d.CostUSD = d.Seq+1, deck.NoStep, cost })
}
