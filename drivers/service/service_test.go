//go:build unix

package service

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"deckd/config/need"
	"deckd/drivers/safefile"
)

// standIn records its call, and fails it if the call holds $FAIL.
const standIn = `#!/bin/sh
call="${0##*/} $*"
printf '%s\n' "$call" >>"$HOME/calls"
case $call in *"${FAIL:-nothing}"*) echo "refused" >&2; exit 1;; esac
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// throwaway leaves only stand-ins on PATH, so that no real manager can be reached.
func throwaway(t *testing.T, system, folder string, env ...Variable) *Service {
	t.Helper()
	home := t.TempDir()
	for _, tool := range []string{"systemctl", "loginctl", "launchctl", "schtasks"} {
		must(t, safefile.Write(filepath.Join(home, "bin", tool), []byte(standIn), 0o755))
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("PATH", filepath.Join(home, "bin"))
	data := filepath.Join(home, folder)
	spec := Spec{Program: filepath.Join(data, "deckd"), Env: env, Data: data, Errors: filepath.Join(data, "deckd.err")}
	must(t, safefile.Write(spec.Program, []byte("#!/bin/sh\n"), 0o755))
	s, err := New(system, spec)
	must(t, err)
	return s
}

func TestLifeOfAService(t *testing.T) {
	for system, want := range map[string]string{
		"linux": `systemctl --user enable ~/.config/systemd/user/deckd.service
systemctl --user daemon-reload
systemctl --user is-enabled deckd.service
systemctl --user reset-failed deckd.service
systemctl --user start deckd.service
systemctl --user stop deckd.service
systemctl --user show --property=Version
systemctl --user disable --now deckd.service
systemctl --user daemon-reload
`,
		"darwin": `launchctl enable gui/UID/local.deckd
launchctl print-disabled gui/UID
launchctl bootstrap gui/UID ~/Library/LaunchAgents/local.deckd.plist
launchctl print gui/UID/local.deckd
launchctl bootout gui/UID/local.deckd
launchctl print gui/UID
launchctl print gui/UID/local.deckd
launchctl bootout gui/UID/local.deckd
`,
		"windows": `schtasks /Create /TN TASK /XML ~/data/service.xml /F
schtasks /Query /TN TASK /XML
schtasks /Run /TN TASK
schtasks /Query /?
schtasks /Query /TN TASK
schtasks /Delete /TN TASK /F
`,
	} {
		t.Run(system, func(t *testing.T) {
			s := throwaway(t, system, "data", Variable{Name: "PATH", Value: "/opt/bin"}, Variable{"DECKD_DATABASE_URL", "hunter2", true})
			must(t, s.Install(t.Context()))
			if current, err := s.Current(t.Context()); !current || !s.Installed() {
				t.Fatalf("it is not current after the install: %v", err)
			}
			holders := slices.DeleteFunc(s.paths(), func(path string) bool { return !strings.Contains(read(t, path), "hunter2") })
			if len(holders) != 1 || !safefile.Holds(holders[0], []byte(read(t, holders[0])), 0o600) {
				t.Errorf("the secret is in %v, want one private file", holders)
			}
			must(t, s.Start(t.Context()))
			must(t, s.Stop(t.Context()))
			must(t, s.Remove(t.Context()))
			if slices.ContainsFunc(s.paths(), safefile.Exists) {
				t.Error("a file stays")
			}
			home := os.Getenv("HOME")
			scheduler, _ := newTaskScheduler(Spec{})
			want = strings.NewReplacer("~", home, "UID", strconv.Itoa(os.Getuid()), "TASK", scheduler.task()).Replace(want)
			if got := read(t, filepath.Join(home, "calls")); got != want {
				t.Errorf("the calls were\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestFailedInstallLeavesNothing(t *testing.T) {
	s := throwaway(t, "linux", "data")
	t.Setenv("FAIL", "--user enable")
	if err := s.Install(t.Context()); err == nil || !strings.Contains(err.Error(), "refused") || safefile.Exists(s.Path()) {
		t.Fatalf("got %v", err)
	}
}

func TestAnotherHomesServiceIsLeftAlone(t *testing.T) {
	first := throwaway(t, "linux", "data")
	must(t, first.Install(t.Context()))
	second, err := New("linux", Spec{Program: "/elsewhere/deckd", Data: t.TempDir()})
	must(t, err)
	if second.Installed() || second.Install(t.Context()) == nil || !first.Installed() {
		t.Fatal("the second home took the service")
	}
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("systemd is Linux only")
	}
	analyze := need.Program(t, "systemd-analyze")
	for _, folder := range []string{"data", "my 100%h data é", `o'brien "$HOME" \ [a]*`} {
		s := throwaway(t, "linux", folder, Variable{Name: "PATH", Value: "/a b:/" + folder}, Variable{"DECKD_MACHINE", folder, true})
		must(t, s.Install(t.Context()))
		verify := exec.Command(analyze, "verify", "--user", "--man=no", s.Path())
		verify.Env = []string{"HOME=" + os.Getenv("HOME"), "XDG_RUNTIME_DIR=" + t.TempDir(), "SYSTEMD_LOG_LEVEL=debug"}
		output, err := verify.CombinedOutput()
		if err != nil || regexp.MustCompile(`deckd.service:\d+:`).Match(output) {
			t.Fatalf("%v\n%s", err, output)
		}
		// At this level it prints the unit as it understood it.
		for _, want := range []string{"KillMode: process\n", "Environment: PATH=/a b:/" + folder + "\n", "StandardErrorFileToAppend: " + s.spec.Errors + "\n"} {
			if !strings.Contains(string(output), want) {
				t.Errorf("systemd did not read %q from\n%s", want, read(t, s.Path()))
			}
		}
	}
}

func TestSecretsAreQuotedAsInAShell(t *testing.T) {
	const secret = "p\\a\"s$s`w\no'rd% "
	s := throwaway(t, "linux", "data", Variable{"DECKD_DATABASE_URL", secret, true})
	must(t, s.Install(t.Context()))
	// systemd.exec(5) gives double quotes in an environment file the rules of a POSIX shell.
	got, err := exec.Command("/bin/sh", "-c", `. "$0"; printf %s "$DECKD_DATABASE_URL"`, s.paths()[1]).Output()
	if err != nil || string(got) != secret {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestPlistKeepsOddText(t *testing.T) {
	s := throwaway(t, "darwin", "R&D <x>", Variable{Name: "PATH", Value: `/a&b:"c"`})
	must(t, s.Install(t.Context()))
	var got struct {
		Program []string `xml:"dict>array>string"`
		Env     []string `xml:"dict>dict>string"`
	}
	must(t, xml.Unmarshal([]byte(read(t, s.Path())), &got))
	if !slices.Equal(got.Program, []string{s.spec.Program}) || !slices.Equal(got.Env, []string{`/a&b:"c"`}) {
		t.Fatalf("got %+v", got)
	}
}

func TestTaskKeepsOddText(t *testing.T) {
	s := throwaway(t, "windows", "R&D é", Variable{Name: "PATH", Value: `C:\100%;C:\a&b`})
	must(t, s.Install(t.Context()))
	if script := read(t, s.Path()); !strings.Contains(script, "\r\nset \"PATH=C:\\100%%;C:\\a&b\"\r\n\""+s.spec.Program+"\" ") {
		t.Errorf("the script is\n%s", script)
	}
	definition, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(read(t, s.paths()[1]))
	must(t, err)
	var got struct {
		Folder string `xml:"Actions>Exec>WorkingDirectory"`
	}
	_, body, _ := strings.Cut(definition, "\n")
	if must(t, xml.Unmarshal([]byte(body), &got)); got.Folder != s.spec.Data {
		t.Errorf("the task starts in %q", got.Folder)
	}
}

func TestEnvironment(t *testing.T) {
	t.Chdir("/")
	for name, value := range map[string]string{
		"PATH": "/a:.::/b:/a", "DECKD_HOME": "deck", "DECKD_DATABASE_URL": "postgres://x", "XDG_STATE_HOME": "/s",
		"XDG_DATA_HOME": "relative", "ANTHROPIC_API_KEY": "key", "CLAUDE_PID": "7",
	} {
		t.Setenv(name, value)
	}
	env := Environment()
	for _, want := range []Variable{{"PATH", "/a:/b", false}, {"DECKD_HOME", "/deck", false}, {"XDG_STATE_HOME", "/s", false}, {"DECKD_DATABASE_URL", "postgres://x", true}} {
		if !slices.Contains(env, want) {
			t.Errorf("%v is missing", want)
		}
	}
	for _, v := range env {
		if slices.Contains([]string{"XDG_DATA_HOME", "ANTHROPIC_API_KEY", "CLAUDE_PID"}, v.Name) {
			t.Errorf("%s is passed on", v.Name)
		}
	}
}
