package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckd/config"
	"deckd/config/paths"
)

func TestARepositorysTableHoldsFromTheMomentItIsSaved(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	app, repos := filepath.Join(home, "app.v2"), config.Repos{Paths: paths.In(home), Agents: []string{"claude", "codex"}}
	if err := errors.Join(os.Mkdir(app, 0o700), os.Symlink(app, filepath.Join(home, "link"))); err != nil {
		t.Fatal(err)
	}
	const defaults = "[tasks]\npoll = '1s'\nverify = 'make'\nagent = 'claude'\nmodel = 'opus'\ncopy = ['a']\n"
	for _, c := range []struct{ text, root, want string }{
		{"", app, "{ []  10m0s [] edits  false {  } {  }}"},
		{defaults, app, "{ [a] make 10m0s [] edits  false {claude opus } {  }}"},
		{defaults, "", "{ []  10m0s [] edits  false {claude opus } {  }}"},
		{"\ufeff" + defaults + "[repos.'~/link/']\r\nagent = 'codex'\r\ncopy = []\r\nverify = '''a\r\nb'''\r\npr = true\r\ntimeout = '1h'", app, "{ [] a\nb 1h0m0s [] edits  true {codex  } {  }}"},
		{"[repos.'~']\nmode = 'yolo'", app, "edits"},
		{"[repos.'~']\nmode = 'yolo'", home, "yolo"},
		{"[repos.'~/link']\n[repos.'~/app.v2']", app, `[repos."~/app.v2"] and [repos."~/link"] are one folder`},
		{"[repos.'~/link']\nreviewer = 'gpt'", app, `[repos."~/link"]: reviewer is "gpt"; use claude, codex or other`},
		{"[repo.'~/link']\nverify = 'x'", app, `unknown setting "repo.`},
		{"[tasks]\nverify = ", app, "line 2"},
	} {
		if err := os.WriteFile(repos.Paths.ConfigFile(), []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(repos.Settings(c.root)); !strings.Contains(got, c.want) {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
	if got, err := load(t, defaults, nil); err != nil || got.Tasks.Poll != time.Second {
		t.Errorf("got %v, %v", got.Tasks.Poll, err)
	}
}

func TestABadSettingForARepositoryIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[tasks]\nmode = 'read'":          `[tasks]: mode is "read"; use ask, edits or yolo`,
		"[tasks]\ntimeout = 600":          `timeout is "600"; use a duration`,
		"[tasks]\npoll = '0s'":            `tasks.poll is "0s"`,
		"[tasks]\npr = ['true']":          "use true or false",
		"[tasks]\ncopy = '.env'":          "use a list",
		"[tasks]\ncopy = ['../.env']":     "below the repository's root",
		"[tasks]\nverify = ['make', 'x']": "one shell command",
		"[tasks]\nbase = '--all'":         `base is "--all"`,
		"[repos.app]\nverify = 'x'":       "by its whole path",
		"[repos.'/a']\npoll = '1m'":       `[repos."/a"]: unknown key "poll"`,
		"[[repos]]\npath = '/a'":          "under a line such as",
	} {
		if _, err := load(t, text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
