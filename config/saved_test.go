package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const sample = `# Mine
machine = "Büro"
retention = "7d"

[log]
level = "warn"

[tasks]
verify = """
make
make test"""

[repos."/srv/app.v2"]
pr = true

[repos."/srv/app"]
copy = [".env"]

[acp.mine]
command = ["agent", "acp"]

[[prices]]
model = "a.b"
input = 1
output = 2.5

[[prices]]
model = "c"
input = 3
output = 4
`

// savings are the ways in which editors and shells write one text.
func savings(text string) map[string]string {
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	return map[string]string{"clean": text, "CRLF": windows, "marked": "\ufeff" + windows, "UTF-16LE": little, "UTF-16BE": big}
}

func TestEachWayToSaveTheFileGivesTheSameSettings(t *testing.T) {
	want, err := load(t, sample, nil)
	if err != nil || want.Machine != "Büro" || len(want.Prices) != 2 || want.Prices[0].Output != 2.5 {
		t.Fatalf("got %+v, %v", want, err)
	}
	saved := savings(sample)
	saved["spaced"] = strings.NewReplacer(" = ", "\t=   ", "[log]", " [ log ] \t", "\n\n", " \n \n\t").Replace(strings.TrimSpace(sample))
	for name, text := range saved {
		got, err := load(t, text, nil)
		if got.Paths = want.Paths; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for _, c := range [][3]string{
		{"retention", "retension", `line 3: unknown setting "retension"`},
		{`"7d"`, `"7 days"`, `line 3: retention is "7 days"`},
		{`"7d"`, `“7d”`, "line 3: U+201C '“' cannot stand there"},
		{`"7d"`, `"C:\Users"`, "line 3: toml: invalid hexadecimal digit in unicode escape sequence; put text with backslashes in single quotes"},
		{"retention =", "retention\u00a0=", "line 3: U+00A0 cannot stand there"},
		{"retention", "machine", "line 3: toml: key machine is already defined"},
		{"[log]", "[logs]", `line 6: unknown setting "logs.level"`},
		{"level =", "listen =", `line 6: unknown setting "log.listen"; if you mean listen, move it above`},
		{"[log]\nlevel = \"warn\"", "log = {\tlevl = 1}", `line 5: unknown setting "log.levl"`},
		{"verify", "verfy", `line 9: [tasks]: unknown key "verfy"`},
		{"true", `"yes"`, `line 14: [repos."/srv/app.v2"]: pr is "yes"`},
		{`"/srv/app"`, `"app"`, `line 16: [repos."app"]: name a repository`},
		{"copy", "Copy", `line 17: [repos."/srv/app"]: unknown key "Copy"`},
		{"command", "cmd", `line 20: [acp.mine]: unknown setting "cmd"`},
		{"input = 3", "inptu = 3", `line 29: price 2, of "c": unknown key "inptu"`},
		{"input = 3", "", `line 27: price 2, of "c": it needs input`},
	} {
		for name, text := range savings(strings.Replace(sample, c[0], c[1], 1)) {
			if _, err := load(t, text, nil); !strings.Contains(fmt.Sprint(err), "config.toml: "+c[2]) {
				t.Errorf("%s, %s: got %v, want %s", c[1], name, err, c[2])
			}
		}
	}
}

func TestAFileThatIsNoConfigurationIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(sample, "ü", "\xfc", 1): "config.toml is not UTF-8 text in line 2",
		strings.Repeat("#\n", 1<<19+1):          "config.toml is over 1024 KiB",
		strings.Repeat("a.", 1000) + "a = 1":    "nested over 16 deep",
	} {
		if _, err := load(t, text, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheJudgesKeyMayBeSavedInAnyWay(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	for name, text := range savings("sk-123\n") {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := load(t, "", map[string]string{"judge.key_file": file}); err != nil || got.Judge.Key != "sk-123" {
			t.Errorf("%s: got %q, %v", name, got.Judge.Key, err)
		}
	}
}

func FuzzARefusalIsOneLineAndPointsIntoTheFile(f *testing.F) {
	for _, seed := range []string{sample, "a.b.c = 1", "[[prices]]\n[[prices.x]]", "prices = [{model = 'a'}]", "[acp]\n'a\tb' = 1", "[claude]\nargs = '-p \"$A\"'", "[alerts]\nquiet = '22-6'"} {
		f.Add(seed)
	}
	place := regexp.MustCompile(`config\.toml: line (\d+): `)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.Contains(text, "key_file") { // That would open a file of any name.
			t.Skip()
		}
		_, err := load(t, text, nil)
		if strings.Contains(fmt.Sprint(err), "\n") {
			t.Fatalf("the refusal has several lines: %q", err)
		}
		if found := place.FindStringSubmatch(fmt.Sprint(err)); found != nil {
			if line, _ := strconv.Atoi(found[1]); line < 1 || line > 1+strings.Count(text, "\n") {
				t.Fatalf("there is no such line: %v", err)
			}
		}
	})
}
