package model

import (
	"slices"
	"strings"
)

// Judge answers every prompt of a model judge from now on. body is the whole request, and again says that the model has already responded to it once.
func (m *Model) Judge(answer func(prompt, body string, again bool) Action) { m.judge.Store(&answer) }

// asJudge comes before scripts and chores, since a judge's prompt has no tools and quotes cues.
func (m *Model) asJudge(conversation []Message, body []byte) Action {
	asked := slices.IndexFunc(conversation, func(m Message) bool { return strings.Contains(m.Text, "\nBEGIN RECORD") })
	if answer := m.judge.Load(); answer != nil && asked >= 0 {
		return (*answer)(conversation[asked].Text, string(body), slices.ContainsFunc(conversation, func(m Message) bool { return m.FromModel }))
	}
	return nil
}
