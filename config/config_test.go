package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckd/config"
	"deckd/config/paths"
)

func load(t *testing.T, text string, flags map[string]string) (config.Config, error) {
	t.Helper()
	home := paths.In(t.TempDir())
	if err := os.WriteFile(home.ConfigFile(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(home, flags)
}

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "DECKD_") {
			os.Unsetenv(name)
		}
	}
	m.Run()
}

func TestDefaultsNeedNoFile(t *testing.T) {
	got, err := config.Load(paths.In(t.TempDir()), nil)
	if err != nil || got.Listen != "127.0.0.1:7420" || got.DatabaseURL != "" || got.BlockingHold != 20*time.Second {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestLaterLayersWin(t *testing.T) {
	t.Setenv("DECKD_LISTEN", "127.0.0.1:2")
	t.Setenv("DECKD_REQUESTS_HOLD", "2m")
	got, err := load(t, "listen = '127.0.0.1:1'\nmachine = 'desk'\n[requests]\nhold = '1m'\n[log]\nmax_mb = 3\n", map[string]string{"listen": "[::1]:3"})
	if err != nil || got.Listen != "[::1]:3" || got.Hold != 2*time.Minute || got.Machine != "desk" || got.LogMaxMB != 3 {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestFileAsWindowsSavesIt(t *testing.T) {
	got, err := load(t, "\ufeff# mine\r\nmachine = \"desk\"\r\n[database]\r\n[log]\r\nlevel = \"WARN\"", nil)
	if err != nil || got.Machine != "desk" || got.LogLevel.String() != "WARN" {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestErrorsNameCauseAndFixInOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nlisten = 127.0.0.1:80":              "line 2",
		"lisen = 'x'":                          `unknown setting "lisen"; the settings are listen,`,
		"machine = ['a', 'b']":                 "machine is a list",
		"listen = 7420":                        "use a host and port",
		"listen = '0.0.0.0:7420'":              "use 127.0.0.1:7420",
		"listen = ':7420'":                     "use 127.0.0.1:7420",
		"[requests]\nhold = 30":                `requests.hold is "30"; use a duration`,
		"[requests]\nhold = '48h'":             "at most 23h",
		"[log]\nlevel = 'loud'":                "use debug, info",
		"[database]\nurl = 'mysql://u:hush@h'": "must start with postgres://",
	} {
		_, err := load(t, text, nil)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.toml") ||
			strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	t.Setenv("DECKD_LOG_MAX_MB", "0")
	if _, err := load(t, "", nil); err == nil || !strings.HasPrefix(err.Error(), "DECKD_LOG_MAX_MB ") {
		t.Errorf("got %v, want the variable named", err)
	}
}

func TestFoldersFollowXDGUnlessThereIsAHome(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", root)
	t.Setenv("XDG_CONFIG_HOME", "relative")
	t.Setenv("XDG_STATE_HOME", filepath.Join(root, "s"))
	got, err := paths.Find()
	if err != nil || got.ConfigFile() != filepath.Join(root, ".config/deckd/config.toml") || got.Socket() != filepath.Join(root, "s/deckd/deckd.sock") {
		t.Fatalf("got %+v, %v", got, err)
	}
	t.Setenv("DECKD_HOME", root)
	if got, _ := paths.Find(); got != paths.In(root) {
		t.Fatalf("got %+v", got)
	}
}
