package deck

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Pruning says which bodies expired, or in a dry run would.
type Pruning struct {
	Applied    bool      `json:"applied"`
	Before     time.Time `json:"before" doc:"Bodies from before this time go."`
	Events     int64     `json:"events"`
	Requests   int64     `json:"requests"`
	Sessions   int64     `json:"sessions" doc:"Ended sessions that lose their last reply."`
	Bytes      int64     `json:"bytes" doc:"Of the bodies."`
	StoreBytes int64     `json:"store_bytes" doc:"The size of the store beforehand, without the history."`
	FreedBytes int64     `json:"freed_bytes" doc:"Given back to the file system; 0 in a dry run."`
}

// DefaultRetention is how long bodies are kept.
const DefaultRetention = 30 * 24 * time.Hour

// ParseAge reads a time such as 30d or 12h, from a second to a hundred years.
func ParseAge(text string) (age time.Duration, ok bool) {
	const day, longest = 24 * time.Hour, 36500
	age, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		age = time.Duration(days) * day // 16 bits of days fit.
	}
	return age, err == nil && age >= time.Second && age <= longest*day
}

// wordy are the kinds whose text is a person's or an agent's. That of the others says how or why, in a few words.
var wordy = []Kind{KindPrompt, KindReply, KindError, KindToolEnd, KindSubagentEnd, KindStatus, KindSetAside}

// Expire takes the body from an event, and reports whether it had one. It changes what the event points to.
func (e *Event) Expire() bool {
	texts := []*string{&e.Facts.Reply}
	if slices.Contains(wordy, e.Kind) {
		texts = append(texts, &e.Text)
	}
	if e.Call != nil {
		texts, e.Call.Files = append(texts, &e.Call.Summary), nil
	}
	if e.Message != nil {
		texts = append(texts, &e.Message.Text)
	}
	request, answer := e.Request != nil && e.Request.Expire(), e.Answer.expire()
	had := blank(texts...) || request || answer
	e.Use, e.BodyExpired = nil, e.BodyExpired || had
	return had
}

// Expire takes the body from a request, and reports whether it still had it.
func (r *Request) Expire() bool {
	had := !r.BodyExpired
	r.Summary, r.RequestDetail, r.BodyExpired = "", RequestDetail{}, true
	r.Answer.expire()
	return had
}

func (a *Answer) expire() bool {
	if a == nil {
		return false
	}
	had := blank(&a.Reason, &a.Command) || len(a.Answers) > 0
	a.Answers = nil
	return had
}

func blank(texts ...*string) (changed bool) {
	for _, text := range texts {
		changed, *text = changed || *text != "", ""
	}
	return changed
}
