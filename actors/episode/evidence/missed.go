package evidence

import (
	"slices"
	"strings"

	"deckd/actors/deck"
)

// noticeNoChange drops this turn's unseen edits once git shows that they matched nothing.
func (r *record) noticeNoChange(s *step, tool *deck.ToolCard) {
	output := strings.TrimSpace(tool.Output)
	silent := tool.Result == deck.Succeeded && (output == "" || strings.HasSuffix(output, "no output)")) && len(s.written) == 0
	looks := slices.Contains([]string{"git diff", "git diff --stat", "git status --short", "git status -s", "git status --porcelain"}, strings.Join(s.words, " "))
	if s.program() != "git" || r.story.Sparse || r.staged || r.stashed || (!looks || !silent) && !strings.Contains(output, "nothing to commit, working tree clean") {
		return
	}
	for _, f := range r.edited {
		if f.blind && len(f.net) == 0 && !f.committed && !f.created && !f.deleted && f.first.turn == r.now.turn {
			f.restore()
		}
	}
}

// refused reports whether a command that edits has said that it did not.
func refused(s *step, output string) bool {
	switch s.program() {
	case "sed":
		return containsAny(output, "sed: can't read", "sed: -e expression", "sed: 1: ")
	case "apply_patch", "applypatch":
		return containsAny(output, "verification failed", "Failed to find", "Invalid patch")
	case "git", "patch":
		return (s.program() == "patch" || slices.Contains(s.words, "apply")) && containsAny(output, "patch does not apply", "corrupt patch", "malformed patch", "1 out of 1 hunk FAILED")
	}
	return false
}
