package deck

import (
	"path/filepath"
	"time"
)

const (
	// CollisionWindow is how near in time two edits of one file must be to collide.
	CollisionWindow = 2 * time.Hour
	// MaxEdits is how many edited files a session remembers.
	MaxEdits = 128
)

// Edit is a session's latest change to a file.
type Edit struct {
	Path string    `json:"path"`
	At   time.Time `json:"at"`
}

// SharedFile is a file that another live session edits too.
type SharedFile struct {
	File    string `json:"file" doc:"Relative to the session's folder, if it lies there."`
	Session string `json:"session" doc:"The other session."`
}

// Editing notes the files that a call changes, which may be relative to cwd.
func (c *Call) Editing(cwd string, files ...string) *Call {
	for _, file := range files {
		if c.Activity != Editing || file == "" || len(file)+len(cwd) > PathLimit || len(c.Files) == MaxEdits {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(cwd, file)
		}
		if filepath.IsAbs(file) {
			c.Files = append(c.Files, filepath.Clean(file))
		}
	}
	return c
}

// Within shortens a path that lies in a folder.
func Within(dir, path string) string {
	if inside, ok := Below(dir, path); ok && filepath.IsAbs(path) {
		return inside
	}
	return path
}
