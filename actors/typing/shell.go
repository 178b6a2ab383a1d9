package typing

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mattn/go-runewidth"

	"deckd/actors/deck"
)

// maxShellLine fits the line that a terminal itself holds for a shell without an editor.
const maxShellLine = 1000

// Shell reads the screen of a shell that deckd has started.
type Shell struct {
	// InForeground reports whether the shell itself has its terminal, and not a program that it runs.
	InForeground func(deck.Pane) bool
}

// prompt ends in a prompt's usual last sign, or is oh-my-zsh's. A lone > would be an unfinished command's, and one after a space a redirection.
var prompt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([$#%❯»λ➜]|[^\s\d&>]>|^➜ +\S+( git:\(\S+\))?( ✗)?)$`)
})

// Read implements deck.ScreenReader. A prompt can be anything, so the box counts as empty only just behind a usual one.
func (Shell) Read(screen deck.Screen) deck.Sight {
	lines := strings.Split(screen.Text, "\n")
	if screen.CursorY < 0 || screen.CursorY >= len(lines) {
		return deck.Sight{}
	}
	line := lines[screen.CursorY]
	line = strings.TrimRight(runewidth.Truncate(line, screen.CursorX, ""), " ")
	rest := strings.TrimPrefix(lines[screen.CursorY], line)
	// A right prompt stands well apart; a draft that the cursor has been moved through does not.
	typedBehind := slices.ContainsFunc([]string{"$ ", "# ", "% ", "> ", "❯ "}, func(end string) bool { return strings.Contains(line, end) })
	empty := prompt().MatchString(line) && !typedBehind && (strings.TrimSpace(rest) == "" || strings.HasPrefix(rest, "     "))
	return deck.Sight{Input: &deck.InputBox{Empty: empty, Draft: strings.Join(lines[:screen.CursorY+1], "")}}
}

// Pastes implements deck.ScreenReader.
func (Shell) Pastes(prompt string) []string { return []string{prompt} }

// Offer implements deck.ScreenReader.
func (Shell) Offer() deck.Offer { return deck.Offering(deck.CanSend) }

// Modes implements deck.ScreenReader.
func (Shell) Modes() []deck.Mode { return nil }

// runsProgram reports whether the session is a shell that has given its terminal to a program.
func (k *keyboard) runsProgram() bool {
	shell, is := k.reader.(Shell)
	return is && !shell.InForeground(k.session.Pane)
}

// enterLine gives a shell one line. A second would go to whatever the first one starts.
func (k *keyboard) enterLine(ctx context.Context, line string) error {
	if len(line) > maxShellLine || strings.ContainsAny(line, "\n\t") {
		return deck.Errorf(deck.Invalid, "a shell takes one line of at most %d bytes, without tabs", maxShellLine)
	}
	before := k.look(ctx)
	if before.blocked() != "" || !before.Input.Empty {
		return deck.Errorf(deck.Unavailable, "its prompt has gone")
	}
	if err := k.Panes.Paste(ctx, k.session.Pane, line); err != nil {
		return fmt.Errorf("type the line: %v", err) //nolint:errorlint // A deck.Error would say that nothing was sent.
	}
	const promptEnd = 8
	lead := []rune(legible(before.Input.Draft))
	wanted := string(lead[max(0, len(lead)-promptEnd):]) + legible(line)
	if _, shown := k.await(ctx, echoPatience, func(v view) bool {
		return v.blocked() == "" && strings.Contains(legible(v.Input.Draft), wanted) && !k.runsProgram()
	}); !shown {
		return errors.New("it was left at the prompt without Enter, since the line shows other text")
	}
	if err := k.press(ctx, deck.Enter); err != nil {
		return fmt.Errorf("press Enter: %v", err) //nolint:errorlint // As above.
	}
	deck.Sleep(ctx, quickEcho) // A line that ends like a prompt must not pass for the next one.
	return nil
}
