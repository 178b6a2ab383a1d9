package gh

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/task"
)

const (
	strangerMemory = time.Hour
	maxStrangers   = 10_000
)

// remark is a comment, a review or an inline comment.
type remark struct {
	ID   int64
	Body string
	User struct{ Login, Type string }
	// CreatedAt is a comment's; SubmittedAt and State are a review's.
	CreatedAt   time.Time `json:"created_at"`
	SubmittedAt time.Time `json:"submitted_at"`
	State       string
	// The rest is an inline comment's. Line is missing once the code has changed.
	Review       int64 `json:"pull_request_review_id"`
	Path         string
	Line         int
	OriginalLine int `json:"original_line"`

	kind string
}

func (m *remark) at() time.Time { return cmp.Or(m.SubmittedAt, m.CreatedAt) }

// text is empty where there is nothing to act on.
func (m *remark) text() string {
	body := strings.TrimSpace(strings.ReplaceAll(m.Body, "\r\n", "\n"))
	switch line := cmp.Or(m.Line, m.OriginalLine); {
	case m.State == "CHANGES_REQUESTED":
		return strings.TrimSpace("I request changes.\n" + body)
	case m.State != "" && m.State != "COMMENTED":
		return ""
	case m.Path != "" && line > 0:
		return fmt.Sprintf("On %s:%d\n%s", m.Path, line, body)
	case m.Path != "":
		return fmt.Sprintf("On %s\n%s", m.Path, body)
	}
	return body
}

// Look implements task.Forge.
func (f *Forge) Look(ctx context.Context, place task.Place, number int) (deck.PullRequest, []task.Feedback, error) {
	r, err := f.open(ctx, place)
	if err != nil {
		return deck.PullRequest{}, nil, err
	}
	p, err := r.pull(number)
	if err != nil || p.State != deck.PROpen {
		return p.view(), nil, err
	}
	remarks, err := r.remarks(&p)
	if err != nil {
		return p.view(), nil, err
	}
	var feedback []task.Feedback
	writers := map[string]bool{}
	for _, m := range remarks {
		login, text := m.User.Login, m.text()
		if text == "" || m.User.Type != "User" || !isName(login) {
			continue
		}
		if !writers[login] {
			if writers[login], err = f.mayWrite(r, login); err != nil {
				return p.view(), nil, err
			}
		}
		if writers[login] {
			feedback = append(feedback, task.Feedback{ID: fmt.Sprint(m.kind, "-", m.ID), Author: login, Text: text})
		}
	}
	return p.view(), feedback, nil
}

// remarks returns all that has been submitted, oldest first.
func (r *repo) remarks(p *pull) (all []remark, err error) {
	pending := map[int64]bool{}
	for _, source := range []struct {
		kind, path string
		has        bool
	}{
		{"review", "pulls/%d/reviews", true}, {"inline", "pulls/%d/comments", p.ReviewComments > 0}, {"comment", "issues/%d/comments", p.Comments > 0},
	} {
		if !source.has {
			continue
		}
		remarks, err := list[remark](r, r.path(source.path, p.Number)+"?per_page=100")
		if err != nil {
			return nil, err
		}
		for _, m := range remarks {
			if m.kind = source.kind; m.State == "PENDING" {
				pending[m.ID] = true
			} else if !pending[m.Review] {
				all = append(all, m)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b remark) int { return a.at().Compare(b.at()) })
	return all, nil
}

// mayWrite asks for the permission itself: an author's association also names members and collaborators who can only read.
func (f *Forge) mayWrite(r *repo, login string) (bool, error) {
	path := r.path("collaborators/%s/permission", login)
	if f.strangers.has(r.host + path) {
		return false, nil
	}
	var answer struct{ Permission string } // It gives maintain as write, and triage as read.
	err := r.call(http.MethodGet, path, nil, &answer)
	if status, _ := refused(err); err != nil && status != http.StatusNotFound {
		return false, err
	}
	writes := answer.Permission == "admin" || answer.Permission == "write"
	if !writes {
		f.strangers.add(r.host + path)
	}
	return writes, nil
}

// strangers remembers who cannot write, so that a crowd of them does not use up the API's rate limit.
type strangers struct {
	mu    sync.Mutex
	since time.Time
	known map[string]bool
}

func (s *strangers) has(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.since) > strangerMemory || len(s.known) >= maxStrangers {
		s.since, s.known = time.Now(), map[string]bool{}
	}
	return s.known[name]
}

func (s *strangers) add(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known[name] = true
}
