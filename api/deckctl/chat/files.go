package chat

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/drivers/git"
)

const (
	// filesLife is how long a listing serves before the next @ reads it again.
	filesLife = 30 * time.Second
	// Outside a repository the folder may be a whole home.
	walkLimit  = 50_000
	walkTime   = 2 * time.Second
	matchLimit = 50
)

// files are the paths below the chat's folder. Those of folders end in a slash.
type files struct {
	dir          string
	paths, lower []string
	readAt       time.Time
	reading      bool
}

func listFiles(ctx context.Context, dir string) files {
	names, err := git.Files(ctx, dir)
	if err != nil {
		names = walk(dir)
	}
	list, known := files{dir: dir}, make(map[string]bool, len(names))
	for _, name := range names {
		if screen.Line(name) == "" || screen.Clean(name) != name || strings.ContainsAny(name, "\"\n\t") {
			continue // It could not be typed.
		}
		for ; name != "" && !known[name]; name = name[:strings.LastIndexByte(name[:len(name)-1], '/')+1] {
			known[name], list.paths, list.lower = true, append(list.paths, name), append(list.lower, strings.ToLower(name))
		}
	}
	return list
}

// walk goes level by level, so that a limit leaves out only what lies deep.
func walk(dir string) (names []string) {
	deadline := time.Now().Add(walkTime)
	for folders := []string{""}; len(folders) > 0 && len(names) < walkLimit && time.Now().Before(deadline); folders = folders[1:] {
		entries, _ := os.ReadDir(filepath.Join(dir, folders[0])) // What cannot be read is not offered.
		for _, entry := range entries {
			if name := folders[0] + entry.Name(); !entry.IsDir() {
				names = append(names, name)
			} else if entry.Name()[0] != '.' && entry.Name() != "node_modules" {
				folders = append(folders, name+"/")
			}
		}
	}
	return names
}

func (m *model) fileOffers(typed string) (items []offer) {
	if m.chat.Relayed {
		return nil
	}
	dir := m.chat.Cwd
	if !m.files.reading && (m.files.dir != dir || m.Now.Sub(m.files.readAt) > filesLife) {
		m.files.reading = true
		m.Cmds = append(m.Cmds, func() tea.Msg {
			list := listFiles(m.Ctx, dir)
			return func() { list.readAt = m.Now; m.files = list }
		})
	}
	if m.files.dir != dir {
		return nil
	}
	for _, name := range m.files.match(typed) {
		text := mention(name)
		if !strings.HasSuffix(text, "/") {
			text += " "
		}
		items = append(items, offer{text: text, label: name})
	}
	return items
}

// match returns the best paths for what is typed, the shorter first among equals.
func (f *files) match(typed string) (names []string) {
	type hit struct{ score, index int }
	var best []hit
	typed = strings.ToLower(typed)
	for i, name := range f.lower {
		rank := rankPath(name, typed)
		h := hit{rank<<16 + len(name), i}
		if rank < 0 || len(best) == matchLimit && h.score >= best[matchLimit-1].score {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, h, func(a, b hit) int { return cmp.Or(a.score-b.score, -1) })
		best = slices.Insert(best, at, h)
		best = best[:min(len(best), matchLimit)]
	}
	for _, h := range best {
		names = append(names, f.paths[h.index])
	}
	return names
}

// rankPath is lower for a better match, and negative for none.
func rankPath(name, typed string) int {
	folder := strings.LastIndexByte(name[:len(name)-1], '/') + 1
	switch at := strings.LastIndex(name, typed); {
	case name == typed && strings.HasSuffix(name, "/"):
		return -1 // Its content is wanted.
	case strings.HasPrefix(name, typed) && folder <= len(typed):
		return 0
	case strings.HasPrefix(name[folder:], typed):
		return 1
	case at >= folder:
		return 2
	case at >= 0:
		return 3
	}
	for _, letter := range typed {
		at := strings.IndexRune(name, letter)
		if at < 0 {
			return -1
		}
		name = name[at+1:]
	}
	return 4
}

func mention(name string) string {
	if strings.ContainsFunc(name, unicode.IsSpace) {
		return `@"` + name + `"`
	}
	return "@" + name
}

var mentions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[\s(])@(?:"([^"\n]+\.(?:png|jpe?g|gif|webp))"|(\S+\.(?:png|jpe?g|gif|webp))\b)`)
})

// namedImages returns the images that a text names after an @, and that exist.
func namedImages(dir, text string) (images []string) {
	for _, found := range mentions().FindAllStringSubmatch(text, -1) {
		name := cli.ExpandTilde(found[1] + found[2])
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && !slices.Contains(images, name) {
			images = append(images, name)
		}
	}
	return images
}
