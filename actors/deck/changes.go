package deck

import (
	"fmt"
	"strings"
)

// ChangeStatus says what became of a file.
type ChangeStatus string

// The statuses. A file that git does not track yet is added.
const (
	FileAdded    ChangeStatus = "added"
	FileModified ChangeStatus = "modified"
	FileDeleted  ChangeStatus = "deleted"
	FileRenamed  ChangeStatus = "renamed"
)

// Values lists every status.
func (ChangeStatus) Values() []ChangeStatus {
	return []ChangeStatus{FileAdded, FileModified, FileDeleted, FileRenamed}
}

// Changes are how a checkout differs from a commit.
type Changes struct {
	Root    string       `json:"root" doc:"The checkout. Paths start there."`
	Base    string       `json:"base" doc:"The commit; empty where there was none yet."`
	Files   []FileChange `json:"files"`
	Omitted int          `json:"omitted,omitempty" doc:"How many more files have changed."`
}

// FileChange is one file's part of that.
type FileChange struct {
	Path    string       `json:"path"`
	OldPath string       `json:"old_path,omitempty"`
	Status  ChangeStatus `json:"status"`
	Added   int          `json:"added"`
	Removed int          `json:"removed"`
	Binary  bool         `json:"binary,omitempty" doc:"Or over 2 MiB. It has no patch."`
	Patch   string       `json:"patch,omitempty" doc:"Its unified hunks, from the first @@."`
	Clipped bool         `json:"clipped,omitempty" doc:"The end of the patch, or all of it, is left out."`
	Garbled bool         `json:"garbled,omitempty" doc:"Its name or patch is not UTF-8, so JSON has replaced some bytes."`
	Mode    string       `json:"mode,omitempty" doc:"git's, such as 100755; absent once it is deleted."`
	OldMode string       `json:"old_mode,omitempty"`
}

// Comment is a person's remark on a line of a session's changes.
type Comment struct {
	Path  string `json:"path"`
	Line  int    `json:"line,omitempty" doc:"From 1; absent for the whole file."`
	Old   bool   `json:"old,omitempty" doc:"The line was removed, and its number is that in the old file."`
	Quote string `json:"quote,omitempty" doc:"The line as the person saw it."`
	Text  string `json:"text"`
}

// ReviewPrompt words comments as one prompt.
func ReviewPrompt(comments []Comment, note string) (string, error) {
	if len(comments) == 0 {
		return "", Errorf(Invalid, "there are no comments")
	}
	var prompt strings.Builder
	prompt.WriteString("Please address these review comments on your changes. Paths start at the repository's root.")
	for i, c := range comments {
		if c.Path == "" || c.Line < 0 || strings.TrimSpace(c.Text) == "" {
			return "", Errorf(Invalid, "comment %d needs a path, a text, and a line from 1 or none", i+1)
		}
		// A file's name and lines are not the person's words, so each stays on its own line.
		if fmt.Fprintf(&prompt, "\n\n%s", Line(c.Path, PathLimit)); c.Line > 0 {
			fmt.Fprintf(&prompt, ":%d", c.Line)
		}
		if c.Old {
			prompt.WriteString(" (a removed line)")
		}
		if quote := Line(c.Quote, 2*SummaryLimit); quote != "" {
			prompt.WriteString("\n> " + quote)
		}
		prompt.WriteString("\n" + strings.TrimSpace(c.Text))
	}
	if note = strings.TrimSpace(note); note != "" {
		prompt.WriteString("\n\n" + note)
	}
	return prompt.String(), nil
}
