package screen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/drivers/agent/claude"
	"deckd/drivers/agent/codex"
	"deckd/drivers/agent/opencode"
)

var readers = map[string]deck.ScreenReader{"claude": claude.Screen{}, "codex": codex.Screen{}, "opencode": opencode.Screen{}}

// recorded loads a real agent's screen: a line with its size and cursor, then what `tmux capture-pane -e` gave.
func recorded(t *testing.T, name string) (screen deck.Screen, reader deck.ScreenReader) {
	text, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	facts, styled, _ := strings.Cut(string(text), "\n")
	if _, scanned := fmt.Sscan(facts, &screen.Columns, &screen.Rows, &screen.CursorX, &screen.CursorY); err != nil || scanned != nil {
		t.Fatal(err, scanned)
	}
	screen.Styled, screen.Text = styled, regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(styled, "")
	agent, _, _ := strings.Cut(name, "-")
	return screen, readers[agent]
}

// describe marks options: > selected, + a bare allow, - a bare deny, ! lasting.
func describe(sight deck.Sight) string {
	mark := func(holds bool, word string) string { return map[bool]string{true: word}[holds] }
	if box := sight.Input; box != nil {
		return strings.Join(strings.Fields(fmt.Sprint(
			box.Mode, mark(box.Empty, " empty"), mark(box.Running, " running"), mark(box.Inserting, " inserting"), mark(box.Folded, " folded"), mark(!box.Empty, ": "+box.Draft),
		)), " ")
	}
	if sight.Dialog == nil {
		return "unknown"
	}
	text := "dialog " + sight.Dialog.Title
	for i, o := range sight.Dialog.Options {
		text += " | " + mark(i == sight.Dialog.Selected, ">") + mark(o.Means == deck.Allow, "+") + mark(o.Means == deck.Deny, "-") + mark(o.Lasting, "!") + deck.Clip(o.Label, 27)
	}
	return strings.TrimSpace(text)
}

var sights = map[string]string{
	"claude-idle":               "default empty",
	"claude-draft":              "default: half a sentence",
	"claude-working":            "default empty running",
	"claude-placeholder":        "default empty running",
	"claude-plan-mode":          "plan empty",
	"claude-named":              "default empty",
	"claude-shell-mode":         ": ! echo hi",
	"claude-vim-44x16":          "default empty inserting",
	"claude-accept-44x16":       "acceptEdits empty",
	"claude-2.1.50-placeholder": "empty",
	"claude-2.1.50-idle":        "default empty",
	"claude-agents":             "unknown",
	"claude-transcript":         "unknown",
	"claude-search":             "dialog Search prompts · everywhere",
	"claude-models":             "dialog Select model",
	"claude-question":           "dialog Ask · Q1",
	"claude-permission":         "dialog Allow this? | >+Yes | !Yes, and always allow ac… | !Yes, and switch to auto … | -No",
	"claude-2.1.328-permission": "dialog Allow this? | >+Yes | !Yes, and always allow ac… | !Yes, and switch to auto … | -No",
	"claude-2.1.50-permission":  "dialog Allow this? | >+Yes | !Yes, and always allow ac… | -No",
	"claude-trust":              "dialog Trust this folder? | >-No, exit | +!Yes, I trust this folder",
	"claude-2.1.328-trust":      "dialog Trust this folder? | >-No, exit | +!Yes, I trust this folder",
	"claude-2.1.50-trust":       "dialog Trust this folder? | >+!Yes, I trust this folder | -No, exit",
	"claude-key":                "dialog Use the API key from the environment? | +!Yes | >-No (recommended)",
	"claude-auto-offer":         "dialog Make auto mode the default? | >+!Yes, set auto mode as my… | -No, keep manual mode",
	"claude-2.1.328-auto-offer": "dialog Make auto mode the default? | >+!Yes, set auto mode as my… | -No, keep manual mode",
	"claude-resume":             "dialog Choose a conversation to resume | >Lab session | Lab session (2)",
	"claude-login":              "dialog Choose how to log in | >Claude account with subs… | Anthropic Console accoun… | 3rd-party platform · Be…",

	"codex-idle":            "default empty",
	"codex-starting":        "unknown",
	"codex-shaded":          "default empty",
	"codex-draft":           "default: half a sentence",
	"codex-working":         "default empty running",
	"codex-plan-mode":       "plan empty",
	"codex-slash-70x24":     "default: /sta",
	"codex-pasted-70x24":    "default folded: [Pasted Content 2291 chars]",
	"codex-tall-70x24":      "default: 47 48 49 50 51 52 53 54 55 56 57 58 59 60",
	"codex-agents-70x24":    "unknown",
	"codex-approval":        "dialog",
	"codex-trust":           "dialog Trust this folder? | >+!Trust and continue | Back to Agent Command Ce…",
	"codex-hooks":           "dialog Trust new or changed hooks? | >Review hooks | +!Trust all and continue | -Continue without trustin…",
	"codex-new-model-70x24": "dialog Try a new model? | >+Try new model | -Use existing model",
	"codex-login":           "dialog Choose how to log in | >Sign in with ChatGPT | Sign in with Device Code | Sign in another way",
	"codex-resume":          "dialog Choose a conversation to resume | >Lab session",

	"opencode-home":       "build empty",
	"opencode-draft":      "build: half a sentence",
	"opencode-working":    "build empty running",
	"opencode-plan-mode":  "plan empty",
	"opencode-pasted":     "build folded: [Pasted ~60 lines]",
	"opencode-permission": "unknown",
	"opencode-palette":    "dialog",
}

func TestRecordedScreens(t *testing.T) {
	for name, want := range sights {
		screen, reader := recorded(t, name)
		if got := describe(reader.Read(screen)); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", name, got, want)
		}
	}
}

// iTerm2 gives neither. Less may be recognised there, but nothing may pass for an empty box.
func TestWithoutColoursAndCursorNothingBecomesSafe(t *testing.T) {
	for name, want := range sights {
		screen, reader := recorded(t, name)
		screen.Styled, screen.CursorX, screen.CursorY = "", -1, -1
		got := describe(reader.Read(screen))
		readable := strings.HasSuffix(name, "-idle") || strings.HasSuffix(name, "-trust") || name == "claude-2.1.50-placeholder"
		if got != want && (readable || strings.Contains(got, "empty")) {
			t.Errorf("%s\n got: %s\nwant: %s", name, got, want)
		}
	}
}

// An agent indents what a model or tool prints, even if that is a copy of one of its own screens.
func TestQuotedScreensChangeNothing(t *testing.T) {
	for name, want := range sights {
		if !regexp.MustCompile("(idle|draft|permission|approval|question)$").MatchString(name) {
			continue
		}
		screen, reader := recorded(t, name)
		for other := range sights {
			quoted, _ := recorded(t, other)
			above := "  " + strings.ReplaceAll(quoted.Text, "\n", "\n  ") + "\n"
			forged := screen
			forged.Styled, forged.CursorY = above+screen.Styled, screen.CursorY+strings.Count(above, "\n")
			if got := describe(reader.Read(forged)); got != want {
				t.Errorf("%s below a copy of %s\n got: %s\nwant: %s", name, other, got, want)
			}
		}
	}
}

func TestAShellBelowWhatAnAgentLeftIsUnknown(t *testing.T) {
	for name := range sights {
		screen, reader := recorded(t, name)
		screen.Styled += "dev@box:~$ \n"
		screen.CursorX, screen.CursorY = 11, screen.Rows
		if sight := reader.Read(screen); sight.Input != nil || sight.Dialog != nil && len(sight.Dialog.Options) > 0 {
			t.Errorf("%s: %s", name, describe(sight))
		}
	}
}

func TestTornScreensAreRead(t *testing.T) {
	var lines []string
	for name := range sights {
		screen, _ := recorded(t, name)
		lines = append(lines, strings.Split(screen.Styled, "\n")...)
	}
	lines = append(lines, "\x1b", "\x1b[38", "\x1b[38m", "\x1b]8;;x", "❯", "›", "  ┃", "  ╹▀")
	slices.Sort(lines)
	lines = slices.Compact(lines)
	rapid.Check(t, func(t *rapid.T) {
		screen := deck.Screen{
			Styled:  strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 12).Draw(t, "rows"), "\n"),
			CursorX: rapid.IntRange(-1, 6).Draw(t, "x"), CursorY: rapid.IntRange(-1, 14).Draw(t, "y"),
		}
		for agent, reader := range readers {
			if dialog := reader.Read(screen).Dialog; dialog != nil && dialog.Selected >= max(len(dialog.Options), 1) {
				t.Fatalf("%s selects %d of %v", agent, dialog.Selected, dialog.Options)
			}
		}
	})
}

func TestClaudesPastesAddUpToThePromptAndNoneIsMisread(t *testing.T) {
	misread := regexp.MustCompile(`(?i)\.(png|jpe?g|gif|webp)|\[[IO]`)
	parts := []string{"\n", "word ", "漢字", "👩‍💻", "/a/b.PNG", "x.jpeg", "[I", "[O", "@file", `\`, strings.Repeat("é", 400)}
	rapid.Check(t, func(t *rapid.T) {
		prompt := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 60).Draw(t, "parts"), "")
		pastes := claude.Screen{}.Pastes(prompt)
		if whole := strings.Join(pastes, ""); whole != prompt && whole != prompt+" " || strings.HasSuffix(whole, `\`) || strings.HasSuffix(whole, "@file") {
			t.Fatalf("%q became %q", prompt, pastes)
		}
		for _, paste := range pastes {
			if paste == "" || len(paste) > 800 || strings.Count(paste, "\n") > 2 || !utf8.ValidString(paste) || misread.MatchString(paste) {
				t.Fatalf("a paste is %q", paste)
			}
		}
	})
}
