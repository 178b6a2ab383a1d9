package opencode

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/agent/connect"
)

func TestMain(m *testing.M) { lab.Main(m) }

// desk is a lab in which setup has installed the plugin. Nothing runs yet.
type desk struct {
	*lab.Lab
	opencode *lab.Opencode
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	l := lab.New(t)
	l.Git("init", "-b", "trunk")
	d := &desk{l, l.Opencode()}
	d.Deckctl("setup", "--yes", "--no-service")
	return d
}

// terminal types a prompt only when the input box is there.
type terminal struct{ *lab.Console }

func (d *desk) open() terminal { return terminal{d.opencode.Open()} }

func (t terminal) Prompt(steps ...model.Action) *model.Script {
	lab.AwaitOpencodeInput(t.Console)
	return t.Console.Prompt(steps...)
}

// part names a stretch of a test. opencode is slow to start, so one process serves many checks.
func (d *desk) part(name string, checks func()) {
	d.T.Helper()
	d.T.Log(name)
	checks()
}

func (d *desk) plugin() string {
	d.T.Helper()
	files, err := filepath.Glob(filepath.Join(d.opencode.Config, "plugins", "deckd-*"))
	if err != nil || len(files) != 1 {
		d.T.Fatalf("the plugins of deckd are %q, %v", files, err)
	}
	return files[0]
}

// awaitLinked waits until so many sessions are live, each with its link.
func (d *desk) awaitLinked(count int) []deck.Session {
	d.T.Helper()
	return lab.Await(d.Lab, deck.Count(count, "linked session"), ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == count && !slices.ContainsFunc(live, func(s deck.Session) bool { return !slices.Contains(s.Can, deck.CanStop) })
	})
}

func (d *desk) wantCounts(id string, want map[deck.Kind]int) {
	d.T.Helper()
	for kind, count := range want {
		if events := d.AwaitEvents(id, kind, count); len(events) != count {
			d.T.Errorf("the timeline has %d %s events, want %d: %+v", len(events), kind, count, events)
		}
	}
}

// findings returns what doctor says about opencode, by code.
func (d *desk) findings() (codes []string) {
	d.T.Helper()
	var findings []connect.Finding
	d.Must(json.Unmarshal([]byte(d.Run("deckctl", "doctor", "--json").Stdout), &findings))
	for _, finding := range findings {
		if strings.HasPrefix(finding.Code, "opencode_") || finding.Code == "bad_payload" || finding.Code == "unknown_event" {
			codes = append(codes, finding.Code)
		}
	}
	slices.Sort(codes)
	return codes
}

func (d *desk) wantFindings(want ...string) {
	d.T.Helper()
	if codes := d.findings(); !slices.Equal(codes, want) {
		d.T.Errorf("doctor finds %q, want %q", codes, want)
	}
}

// files returns the text of each file below a folder, and the folders as empty texts.
func (d *desk) files(root string) map[string]string {
	d.T.Helper()
	files := map[string]string{}
	d.Must(filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}
