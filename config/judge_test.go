package config_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/config"
	"deckd/config/paths"
)

func loadJudge(t *testing.T, table string) (deck.JudgeSettings, error) {
	home := paths.In(t.TempDir())
	for name, text := range map[string]string{"config.toml": "[judge]\n" + table, "key.txt": "\ufeffhunter2\r\n", "two.txt": "hunter2\nhunter2", "empty.txt": "\n"} {
		if err := os.WriteFile(filepath.Join(home.Config, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := config.Load(home, nil)
	return loaded.Judge, err
}

func TestJudgeSettings(t *testing.T) {
	if got, err := loadJudge(t, ""); err != nil || got.Configured() {
		t.Errorf("%+v, %v", got, err)
	}
	got, err := loadJudge(t, "url = 'http://[::1]:8080/v1/'\nmodel = 'm'\nkey_file = 'key.txt'\ndaily_usd = 0.5\nbacklog = 'off'\nprojects = ['/code/shop/', 'blog']")
	if err != nil || got.URL != "http://[::1]:8080/v1" || got.Key != "hunter2" || got.Timeout != 90*time.Second || got.DailyCost != deck.Dollars(0.5) || got.Backlog != 0 ||
		!slices.Equal(got.Projects, []string{"/code/shop", "blog"}) {
		t.Errorf("%+v, %v", got, err)
	}
	const local = "url = 'http://localhost/v1'\nmodel = 'm'\n"
	for table, why := range map[string]string{
		"url = 'localhost:11434/v1'": "ends in /v1", "url = 'http://localhost'": "ends in /v1", "url = 'https://me:hunter2@example.com/v1'": "no user",
		"url = 'http://localhost/v1'": "judge.model is missing", "model = 'm'": "without judge.url", "agent = 'opencode'": "claude, codex", local + "agent = 'codex'": "one of the two",
		"url = 'http://example.com/v1'\nmodel = 'm'\nkey = 'hunter2'": "unencrypted", "agent = 'claude'\neffort = 'none'": "low, medium",
		local + "key_file = 'hunter2'": "cannot be read", local + "key_file = 'two.txt'": "one line", local + "key_file = 'empty.txt'": "empty",
		local + "timeout = 90": "duration", local + "daily_usd = nan": "above 0", local + "daily_calls = 0": "from 1", local + "prompt_kb = 2": "from 6",
		local + "backlog = 'all'": "an age", local + "projects = []": "leave it out", local + "projects = 'a, b'": "list whole paths",
	} {
		if _, err := loadJudge(t, table); err == nil || !strings.Contains(err.Error(), why) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v, want %q", table, err, why)
		}
	}
}

func TestTheJudgesKeyIsNotInherited(t *testing.T) {
	if got := deck.Inherit([]string{"DECKD_JUDGE_KEY=hunter2", "HOME=/h"}); !slices.Equal(got, []string{"HOME=/h"}) {
		t.Errorf("agents and commands get %v", got)
	}
}
