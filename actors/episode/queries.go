package episode

import (
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// List returns episodes, the latest first.
func (e *Episodes) List(ctx context.Context, filter Filter) ([]deck.Episode, error) {
	return gather(ctx, e, filter, (*Record).view)
}

// Export is List with evidence and judgments, and without turns.
func (e *Episodes) Export(ctx context.Context, filter Filter) ([]deck.EpisodeDetail, error) {
	return gather(ctx, e, filter, (*Record).detail)
}

func gather[T any](ctx context.Context, e *Episodes, filter Filter, show func(*Record) T) ([]T, error) {
	if err := oneOf("band", filter.Band); err != nil {
		return nil, err
	}
	if filter.Before != "" {
		if _, err := e.Store.Episode(ctx, filter.Before); err != nil {
			return nil, err
		}
	}
	defer e.work.Add(1)
	list := []T{}
	err := e.Store.Episodes(ctx, filter, func(r *Record) {
		r.Machine = e.Machine
		list = append(list, show(r))
	})
	return list, err
}

// Count says how many episodes List would return without a limit.
func (e *Episodes) Count(ctx context.Context, filter Filter) (int, error) {
	return e.Store.CountEpisodes(ctx, filter)
}

// Marks walks the closed episodes that are not declined, in no order.
func (e *Episodes) Marks(ctx context.Context, filter Filter, each func(Mark)) error {
	defer e.work.Add(1)
	return e.Store.EpisodeMarks(ctx, filter, func(mark Mark) {
		mark.Machine = e.Machine
		each(mark)
	})
}

// Session returns the id of the session with an id, a unique prefix of one, or a title. For an unknown one it returns the name.
func (e *Episodes) Session(ctx context.Context, name string) (string, error) {
	_, sessions, err := e.Store.EpisodeNames(ctx, name, shownNames)
	switch {
	case name == "" || err != nil || slices.Contains(sessions, name):
		return name, err
	case len(sessions) == 1:
		return sessions[0], nil
	case len(sessions) > 1:
		return "", ambiguous(name, "sessions", sessions)
	}
	titled, err := e.Titled(ctx, name)
	if deck.CodeOf(err) == deck.NotFound {
		return name, nil
	}
	return titled, err
}

const shownNames = 5

func ambiguous(name, what string, names []string) error {
	return deck.Errorf(deck.Invalid, "%q fits several %s; name one, such as %s", deck.Line(name, deck.NameLimit), what, strings.Join(names, ", "))
}

// find resolves an id, a unique prefix of one, or a session's name, which stands for its latest episode.
func (e *Episodes) find(ctx context.Context, name string) (r Record, err error) {
	episodes, sessions, err := e.Store.EpisodeNames(ctx, name, shownNames)
	switch {
	case err != nil:
		return r, err
	case slices.Contains(episodes, name):
		return e.Store.Episode(ctx, name)
	case slices.Contains(sessions, name):
	case len(episodes)+len(sessions) > 1:
		return r, ambiguous(name, "episodes or sessions", slices.Concat(episodes, sessions))
	case len(episodes) == 1:
		return e.Store.Episode(ctx, episodes[0])
	}
	session, err := e.Session(ctx, name)
	if err == nil && session != "" {
		err = e.Store.Episodes(ctx, Filter{Session: session, Limit: 1}, func(latest *Record) { r = *latest })
	}
	if err == nil && r.ID == "" {
		err = deck.Errorf(deck.NotFound, "no episode, and no session with one, is named %q", deck.Line(name, deck.NameLimit))
	}
	return r, err
}

// Story reads an episode's turns again. It has none once no whole record of them is left.
func (e *Episodes) Story(ctx context.Context, name string) (deck.Story, error) {
	r, err := e.find(ctx, name)
	if err != nil {
		return deck.Story{}, err
	}
	return e.retell(ctx, &r)
}

func (e *Episodes) retell(ctx context.Context, r *Record) (deck.Story, error) {
	defer e.work.Add(1)
	var found deck.Story
	s, err := e.source(ctx, r.Session, r.StartedAt)
	if err == nil {
		err = contained(func() error {
			return e.stories(ctx, s, func(story *deck.Story, cut *span) bool {
				same := story.ID == r.ID || story.Sparse != r.Sparse && r.overlaps(&Record{Episode: story.Episode, Findings: Findings{Sparse: story.Sparse}})
				if same && story.Turns >= r.Turns && !cut.expired {
					found = *story
				}
				return found.ID == "" && story.StartedAt.After(r.StartedAt)
			})
		})
	}
	if ofTranscript(err) {
		e.Problems.Report(unreadableSession, "session", r.Session, "error", err)
		err = nil
	}
	found.Episode = r.view()
	return found, err
}

// Limits on the turns that Get shows.
const (
	shownText  = 4 << 10
	shownBytes = 2 << 20
)

// Get returns an episode by its id, a unique prefix of that, or its session's name.
func (e *Episodes) Get(ctx context.Context, name string) (deck.EpisodeDetail, error) {
	r, err := e.find(ctx, name)
	if err != nil {
		return deck.EpisodeDetail{}, err
	}
	r.Machine = e.Machine
	story, err := e.retell(ctx, &r)
	detail, bytes := r.detail(), 0
	detail.Exchanges = append(detail.Exchanges, story.Exchanges...)
	clip := func(text *string) (clipped bool) {
		limit := shownText
		if bytes > shownBytes {
			limit = deck.SummaryLimit
		}
		clipped, *text = len(*text) > limit, deck.ClipMiddle(*text, limit)
		bytes += len(*text)
		return clipped
	}
	for i := range slices.Backward(detail.Exchanges) {
		turn := &detail.Exchanges[i]
		turn.Prompt = deck.ClipMiddle(turn.Prompt, shownText)
		for j := range slices.Backward(turn.Blocks) {
			block := &turn.Blocks[j]
			for _, text := range texts(block) {
				block.Tool.Clipped = clip(text) && block.Kind == deck.ToolBlock || block.Tool.Clipped
			}
		}
	}
	return detail, err
}
