package opencode

import (
	"bufio"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckd/bench/lab"
	"deckd/drivers/agent/opencode"
)

func TestSetupThreeTimesAndUndo(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	d := &desk{l, l.Opencode()}
	// The config folder is a link into the user's dotfiles.
	dotfiles := filepath.Join(d.Dir, "dotfiles")
	d.Must(os.Rename(d.opencode.Config, dotfiles))
	d.Must(os.Symlink(dotfiles, d.opencode.Config))
	before := d.files(dotfiles)
	setup := func(flags ...string) string {
		return d.Deckctl(append([]string{"setup", "--yes", "--no-service"}, flags...)...)
	}
	wantRestored := func() {
		t.Helper()
		if after := d.files(dotfiles); !maps.Equal(after, before) || d.Exists(filepath.Join(d.Paths.Data, "opencode-plugin.json")) {
			t.Errorf("the folder holds %q, want %q", after, before)
		}
	}
	d.wantFindings("opencode_plugin_missing")

	setup()
	plugin := d.plugin()
	installed := d.Read(plugin)
	for range 2 {
		if said := setup(); !strings.Contains(said, "nothing to change") || len(d.files(dotfiles)) != len(before)+2 {
			t.Errorf("setup says %q, and the folder holds %d entries", said, len(d.files(dotfiles)))
		}
	}
	d.wantFindings("opencode_plugin")

	d.Write(plugin, installed+"// from another build\n")
	d.wantFindings("opencode_plugin_outdated")
	if setup(); d.Read(plugin) != installed {
		t.Error("setup left an outdated plugin")
	}
	setup("--undo")
	wantRestored()

	// The user's own plugins stay, even one in the place of deckd's.
	d.Write(plugin, "export const Mine = async () => ({})\n")
	before = d.files(dotfiles)
	d.wantFindings("opencode_plugin_blocked")
	d.WantRefused("is not deckd's", "setup", "--yes", "--no-service")
	setup("--undo")
	wantRestored()

	d.Must(os.Rename(plugin, filepath.Join(filepath.Dir(plugin), "mine.ts")))
	before = d.files(dotfiles)
	setup()
	d.Setenv("XDG_CONFIG_HOME", filepath.Join(d.Dir, "elsewhere"))
	d.Deckctl("uninstall", "--yes")
	wantRestored()
}

func TestDoctorShowsAnUntestedVersionAndAnUnknownRecord(t *testing.T) {
	d := newDesk(t)
	d.Deckd()
	var conn net.Conn
	d.Eventually(func() (err error) {
		conn, err = net.Dial("unix", opencode.Socket(d.Paths))
		return err
	})
	defer conn.Close()
	fmt.Fprint(conn, `{"type":"hello","version":"9.0.0"}
{"type":"novelty","id":"0-a","session":"ses_1"}
{"type":"start","id":"0-b","session":"../no"}
not JSON
{"type":"hello","id":"last"}
`)
	lines := bufio.NewScanner(conn)
	for !strings.Contains(lines.Text(), `"last"`) {
		if !lines.Scan() {
			t.Fatalf("deckd dropped the link: %v", lines.Err())
		}
	}
	d.wantFindings("opencode_plugin", "opencode_record_unknown", "opencode_version_untested")
	d.awaitLinked(0)
}
