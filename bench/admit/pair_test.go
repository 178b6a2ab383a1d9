package admit_test

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

var sixDigits = regexp.MustCompile(`type (\d{6})\n`)

func awaitOutput(l *lab.Lab, process *lab.Process, text string) {
	l.T.Helper()
	l.Eventually(func() error {
		return lab.Unless(strings.Contains(process.Stdout(), text), "no %q in %q", text, process.Stdout())
	})
}

func startPairing(l *lab.Lab, args ...string) (process *lab.Process, code string) {
	process = l.Start(l.Command("deckctl", append([]string{"pair", "-t", "3600"}, args...)...))
	awaitOutput(l, process, " and type ")
	return process, sixDigits.FindStringSubmatch(process.Stdout())[1]
}

func present(l *lab.Lab, url, code string) (deck.Credential, error) {
	return client.Call(l.T.Context(), client.Remote(url, ""), ops.Pair, ops.PairingCode{Code: code, Newcomer: ops.Newcomer{Name: "owner\x1b[2J"}})
}

func other(code string) string {
	return map[bool]string{true: "000001", false: "000000"}[code == "000000"]
}

func audited(l *lab.Lab) string {
	var log strings.Builder
	for _, entry := range lab.Call(l, ops.ListAudit, ops.AuditPage{}) {
		fmt.Fprintf(&log, "%s|%s|%s|%s|%s\n", entry.Who, entry.Action, entry.Target, entry.Detail, entry.Outcome)
	}
	return log.String()
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// photograph paints the block at the top left of a terminal in a theme, with cells twice as tall as they are wide.
func photograph(screen string, themeInk, themePaper color.Gray) image.Image {
	const half = 6
	top, _, _ := strings.Cut(screen, "\n")
	side := strings.Count(top, "█") * half
	picture := image.NewGray(image.Rect(0, 0, side, side))
	draw.Draw(picture, picture.Bounds(), image.NewUniform(themePaper), image.Point{}, draw.Src)
	ink, paper, x, y := themeInk, themePaper, 0, 0
	for _, token := range regexp.MustCompile(`(?s)\x1b\[[\d;]*m|.`).FindAllString(screen, -1) {
		switch token {
		case "\x1b[38;5;231m":
			ink = color.Gray{255}
		case "\x1b[48;5;16m":
			paper = color.Gray{0}
		case "\x1b[0m", "\x1b[39m", "\x1b[49m":
			ink, paper = themeInk, themePaper
		case "\n":
			x, y = 0, y+2*half
		default:
			if token[0] == 0x1b {
				continue
			}
			for row, inked := range []string{"█▀", "█▄"} {
				shade := map[bool]color.Gray{true: ink, false: paper}[strings.Contains(inked, token)]
				draw.Draw(picture, image.Rect(x, y+row*half, x+half, y+(row+1)*half), image.NewUniform(shade), image.Point{}, draw.Src)
			}
			x += half
		}
	}
	return picture
}

// scan reads a picture of nothing but a code, since the search for one in a scene misses a few.
func scan(picture image.Image) string {
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	if err != nil {
		return err.Error()
	}
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	if err != nil {
		return err.Error()
	}
	return result.GetText()
}

func TestTheQRCodeScansInLightAndDarkTerminalsAndCtrlCClosesIt(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	url := l.Deckd().URL
	l.Setenv("NO_COLOR", "")
	terminal := l.Terminal(l.Command("deckctl").Path, "pair", "-t", "3600")
	terminal.AwaitScreen("Ctrl-C ends it")
	wantIn(t, terminal.Screen(), "equals a shell", "deckctl expose lan")
	code := sixDigits.FindStringSubmatch(terminal.Screen())[1]
	light, dark := color.Gray{235}, color.Gray{30}
	for theme, picture := range map[string]image.Image{
		"dark": photograph(terminal.Coloured(), light, dark), "light": photograph(terminal.Coloured(), dark, light),
		"dark, without colour": photograph(terminal.Screen(), light, dark),
	} {
		if got := scan(picture); got != url+"/#pair="+code {
			t.Errorf("%s: scanned %q", theme, got)
		}
	}
	terminal.Press("C-c")
	terminal.AwaitScreen("the pairing was closed")
	if _, err := present(l, url, code); deck.CodeOf(err) != deck.Unauthorized {
		t.Errorf("the code outlived Ctrl-C: %v", err)
	}
}

func TestPairReportsEachAttemptAsItComes(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	url := l.Deckd().URL
	pair, code := startPairing(l, "-n", "2", "--scope", "answer")
	_, _ = present(l, url, other(code))
	awaitOutput(l, pair, "Wrong code from 127.0.0.1 (1 of 5)")
	var name string
	for range 2 {
		device, err := present(l, url, code)
		l.Must(err)
		me, err := client.Call(t.Context(), client.Remote(url, device.Token), ops.Me, ops.None{})
		if name = me.Name; err != nil || me.Scope != deck.ScopeAnswer || !strings.HasPrefix(name, "browser-owner-2J-") {
			t.Fatalf("got %+v, %v", me, err)
		}
		awaitOutput(l, pair, "Paired "+name+" from 127.0.0.1")
	}
	if result := l.Wait(pair); result.Code != 0 || !strings.Contains(result.Stderr, "Finish on the device") || strings.Contains(result.Stderr, "shell") {
		t.Errorf("got %s", result)
	}

	pair, code = startPairing(l)
	for range 8 {
		_, _ = present(l, url, other(code))
	}
	if result := l.Wait(pair); result.Code != 1 || !strings.Contains(result.Stdout, "(5 of 5)") || !strings.Contains(result.Stderr, "five wrong codes") {
		t.Errorf("got %s", result)
	}
	log := audited(l)
	wantIn(t, log, "owner|openPairing|", name+"|pair|", "scope answer, from 127.0.0.1, admitted by owner|ok")
	if got := strings.Count(log, "stranger (127.0.0.1)|pair|"); got != 6 {
		t.Errorf("%d wrong codes were recorded:\n%s", got, log)
	}
}

func TestPairPrintsJSONAndRefusesBadTerms(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	pair := l.Start(l.Command("deckctl", "pair", "kitchen tablet", "--json"))
	awaitOutput(l, pair, "\n")
	pair.Signal(os.Interrupt)
	var states []string
	for line := range strings.Lines(l.Wait(pair).Stdout) {
		var pairing deck.Pairing
		l.Must(json.Unmarshal([]byte(line), &pairing))
		states = append(states, fmt.Sprint(pairing.PairingTerms, pairing.State))
	}
	if got := strings.Join(states, ", "); !strings.HasPrefix(got, "{kitchen tablet act 1 120}open, ") || len(states) != 2 {
		t.Errorf("got %s", got)
	}
	l.WantRefused("a device's name cannot be", "pair", "owner")
	for _, args := range [][]string{{"pair", "-n", "0"}, {"pair", "-t", "-1"}, {"pair", "--scope", "relay"}, {"devices", "scope", "x", "root"}} {
		if result := l.Run("deckctl", args...); result.Code != 2 {
			t.Errorf("%q: %s", args, result)
		}
	}
}
