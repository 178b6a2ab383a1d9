package episode

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode/evidence"
)

// Record is all that is stored of an episode.
type Record struct {
	deck.Episode
	Findings
	Verdicts
	// Reading is an evidence.Reading. Most queries leave it out, and a save without one keeps that of an episode which is still followed.
	Reading []byte `json:"-"`
}

// Findings are what a reading gives.
type Findings struct {
	Version int           `json:"version"`
	Guess   deck.Category `json:"guess"`
	Clues   []deck.Clue   `json:"clues,omitempty"`
	// Digest is of the reading before its edits were followed.
	Digest    string    `json:"digest,omitempty"`
	Following Following `json:"following,omitempty"`

	Sparse bool `json:"sparse,omitempty"`
	// Expired means that texts of its events are gone, and LastingTitle is its title from then on.
	Expired      bool   `json:"expired,omitempty"`
	LastingTitle string `json:"lasting_title,omitempty"`

	Endings   map[deck.TurnEnding]int `json:"endings,omitempty"`
	Closers   map[string]int          `json:"closers,omitempty"`
	WithReply int                     `json:"with_reply,omitempty"`
}

// Following says how far an episode's edits have been followed in git.
type Following int

// The degrees.
const (
	Settled Following = iota
	Followed
	Unfollowed
)

// Verdicts are what people and judges have said. They outlast every reading.
type Verdicts struct {
	Thumb     deck.Label      `json:"thumb,omitempty"`
	Note      string          `json:"note,omitempty"`
	Tag       deck.Category   `json:"tag,omitempty"`
	Judgments []deck.Judgment `json:"judgments,omitempty"`
	// JudgedThrough is where the episode ended when it was last judged.
	JudgedThrough time.Time `json:"judged_through,omitzero"`
	ParkedFor     string    `json:"parked_for,omitempty"`
	ParkedUntil   time.Time `json:"parked_until,omitzero"`
}

// inherit takes over the verdicts on an episode that has become part of this one.
func (v *Verdicts) inherit(from *Verdicts) {
	if v.Thumb == deck.NoLabel {
		v.Thumb, v.Note = from.Thumb, from.Note
	}
	if v.Tag = cmp.Or(v.Tag, from.Tag); from.ParkedUntil.After(v.ParkedUntil) {
		v.ParkedFor, v.ParkedUntil = from.ParkedFor, from.ParkedUntil
	}
	if from.JudgedThrough.After(v.JudgedThrough) {
		v.JudgedThrough = from.JudgedThrough
	}
	v.Judgments = slices.Concat(v.Judgments, from.Judgments)
	slices.SortStableFunc(v.Judgments, func(a, b deck.Judgment) int { return a.At.Compare(b.At) })
}

// weigh reads a story's evidence.
func weigh(story *deck.Story, expired bool, lastingTitle string) (*Record, error) {
	reading := evidence.Read(story)
	story.Category = reading.Category
	story.Declined = evidence.Decline(story)
	r := &Record{Episode: story.Episode, Findings: Findings{
		Version: evidence.Version, Guess: story.Category, Sparse: story.Sparse, Expired: expired, Endings: map[deck.TurnEnding]int{},
	}}
	for i := range story.Exchanges {
		turn := &story.Exchanges[i]
		r.Endings[turn.Ending]++
		if slices.ContainsFunc(turn.Blocks, func(b deck.Block) bool { return b.Kind == deck.ReplyBlock && (b.Text != "" || expired) }) {
			r.WithReply++
		}
	}
	if story.Sparse && story.Task == "" {
		r.LastingTitle = lastingTitle
	}
	err := r.take(&reading, Unfollowed)
	r.Digest = deck.Digest(string(r.Reading))
	if story.Sparse { // It has no diff to follow, and its folder may be another machine's.
		r.Following, r.Reading = Settled, nil
	}
	if expired {
		r.Expire()
	}
	return r, err
}

// take adopts what a reading shows now.
func (r *Record) take(reading *evidence.Reading, following Following) (err error) {
	r.Clues, r.EvidenceScore, r.Following = reading.Clues(), reading.Score(), following
	if r.Declined != "" {
		r.EvidenceScore, r.Following = nil, Settled
	}
	r.Reading, err = json.Marshal(reading)
	return err
}

// Expire takes out what an episode has only from the bodies of events.
func (r *Record) Expire() {
	if r.Expired = true; r.Task == "" {
		r.Title = r.LastingTitle
	}
	for i := range r.Clues {
		r.Clues[i].Text = strings.ReplaceAll(r.Clues[i].Kind, "_", " ")
	}
}

// judgment returns the one that counts: the latest, unless the episode has grown since.
func (r *Record) judgment() *deck.Judgment {
	if last := len(r.Judgments) - 1; last >= 0 && r.Judgments[last].Turns >= r.Turns && !r.EndedAt.After(r.JudgedThrough.Add(lag)) {
		return &r.Judgments[last]
	}
	return nil
}

// Gradeable reports whether the episode counts in a scorecard.
func (r *Record) Gradeable() bool { return r.Boundary != deck.StillOpen && r.Declined == "" }

// AwaitsJudge reports whether it lacks a judgment by the rubric of its category.
func (r *Record) AwaitsJudge() bool {
	judgment := r.judgment()
	return r.Gradeable() && (judgment == nil || judgment.Category != r.Category)
}

// settle works out all that follows from the findings and the verdicts.
func (r *Record) settle() {
	r.Category, r.Tagged, r.Label = cmp.Or(r.Tag, r.Guess), r.Tag != "", r.Thumb
	if r.JudgeScore = nil; r.judgment() != nil {
		r.JudgeScore = new(r.judgment().Score)
	}
	switch r.Score = cmp.Or(r.EvidenceScore, r.JudgeScore); {
	case r.Label == deck.ThumbsUp:
		r.Score = new(1.0)
	case r.Label == deck.ThumbsDown:
		r.Score = new(0.0)
	case r.EvidenceScore != nil && r.JudgeScore != nil:
		r.Score = new((*r.EvidenceScore + *r.JudgeScore) / 2)
	}
	if r.Band = ""; r.Score != nil {
		r.Band = deck.BandOf(*r.Score)
	}
}

func (r *Record) view() deck.Episode {
	episode := r.Episode
	if time.Now().Before(r.ParkedUntil) {
		episode.Parked = r.ParkedFor
	}
	return episode
}

func (r *Record) detail() deck.EpisodeDetail {
	return deck.EpisodeDetail{
		Episode: r.view(), Note: r.Note, Exchanges: []deck.Exchange{},
		Clues: append([]deck.Clue{}, r.Clues...), Judgments: append([]deck.Judgment{}, r.Judgments...),
	}
}
