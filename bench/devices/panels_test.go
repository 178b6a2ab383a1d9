package devices_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/actors/device/matrix"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
	"deckd/api/ops"
	"deckd/bench/devices/timeboxsim"
	"deckd/bench/lab"
	"deckd/drivers/device/idotmatrix"
	"deckd/drivers/device/timebox"
)

// panelsScene has a session for each letter: needy, failed, done, busy or resting.
func panelsScene(moods string) *scene.Scene {
	names := []string{"api", "Fix the flaky café login", "web-shop", "docs", "migrate_v2", "quiz #7 (jpg)"}
	states := map[rune]deck.State{'n': deck.Waiting, 'f': deck.Errored, 'd': deck.Idle, 'b': deck.Working, 'r': deck.Idle}
	var sessions []deck.Session
	var requests []deck.Request
	for i, mood := range moods {
		id := fmt.Sprint("s", i)
		sessions = append(sessions, deck.Session{
			ID: id, Agent: "claude", Title: names[i%6], Project: []string{"api", "login", "web"}[i%3], State: states[mood], Unseen: mood == 'd', Since: time.Unix(int64(i), 0),
		})
		if mood == 'n' {
			requests = append(requests, deck.Request{ID: "r" + id, Session: id, Kind: deck.PermissionRequest, Tool: "Bash"})
		}
	}
	return scene.Of(sessions, requests)
}

// panelsLit counts the pixels that pass a test.
func panelsLit(picture *image.RGBA, test func(color.RGBA) bool) (count int) {
	for i := 0; picture != nil && i < len(picture.Pix); i += 4 {
		if test(color.RGBA{picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2], 0xff}) {
			count++
		}
	}
	return count
}

func panelsBlank(picture *image.RGBA) bool {
	return picture != nil && panelsLit(picture, func(c color.RGBA) bool { return c != paint.Black }) == 0
}

// panelsCalling looks for an orange line across the panel, at any brightness.
func panelsCalling(picture *image.RGBA) bool {
	for y := 0; picture != nil && y < picture.Rect.Dy(); y++ {
		line := &image.RGBA{Pix: picture.Pix[y*picture.Stride:][:picture.Stride]}
		if panelsLit(line, func(c color.RGBA) bool { return c.R > c.G && c.G > c.B && int(c.G)*2 >= int(c.R) }) == picture.Rect.Dx() {
			return true
		}
	}
	return false
}

func panelsAwait(l *lab.Lab, name string, state deck.LinkState, why string) {
	l.T.Helper()
	lab.Await(l, name+" "+string(state)+" "+why, ops.ListDevices, ops.None{}, func(devices []deck.Device) bool {
		for _, d := range devices {
			if d.Name == name {
				return d.Link.State == state && strings.Contains(d.Link.Error, why)
			}
		}
		return false
	})
}

func TestPanelReferenceVectors(t *testing.T) {
	t.Parallel()
	const head = "01BD0044000A0A04"
	for _, vector := range []struct {
		ground color.RGBA
		first  []color.RGBA
		wire   string
	}{
		{paint.Black, nil, strings.Repeat("00", 182) + "19030402"},
		{paint.Black, []color.RGBA{{255, 0, 17, 255}, {34, 51, 255, 255}}, "0F21F3" + strings.Repeat("00", 179) + "3C030502"},
		{paint.Black, []color.RGBA{{17, 0, 34, 255}}, "03040305" + strings.Repeat("00", 180) + "1C030402"},
		{paint.White, nil, strings.Repeat("FF", 181) + "0F73B502"},
	} {
		picture := paint.New(11, 11, vector.ground)
		for x, colour := range vector.first {
			picture.SetRGBA(x, 0, colour)
		}
		if got := fmt.Sprintf("%X", timebox.Encode(picture.RGBA, 0)); got != head+vector.wire {
			t.Errorf("Timebox frame\n got %s\nwant %s", got, head+vector.wire)
		}
		wire, _ := hex.DecodeString(head + vector.wire)
		if decoded, err := timeboxsim.Decode(wire); err != nil || !bytes.Equal(decoded.Pix, picture.Pix) {
			t.Errorf("the simulator misreads %s: %v", vector.wire, err)
		}
	}
	for size, want := range map[int]string{
		200: "C900000000C8000000+200", 4096: "011000000000100000+4096", 4097: "031000000001100000+4096 031000000201100000+1",
	} {
		var got []string
		for _, command := range idotmatrix.Pieces(make([]byte, size)) {
			got = append(got, fmt.Sprintf("%X+%d", command[:9], len(command)-9))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("a PNG of %d bytes: %v, want %s", size, got, want)
		}
	}
}

func TestPanelsCallExactlyWhenSomebodyNeedsYou(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		moods := rapid.StringOfN(rapid.RuneFrom([]rune("nfdbbbrrr")), 0, 120, -1).Draw(t, "moods")
		moods += strings.Repeat("b", rapid.IntRange(0, 3).Draw(t, "crowd")*40)
		s, name := panelsScene(moods), rapid.String().Draw(t, "name")
		for i := range s.Tiles {
			s.Tiles[i].Name, s.Tiles[i].Project = name, name
		}
		dimmed, err := timeboxsim.Decode(timebox.Encode(matrix.Small(s).RGBA, rapid.IntRange(1, 100).Draw(t, "brightness")))
		if err != nil || panelsBlank(dimmed) {
			t.Fatalf("a dimmed Timebox shows nothing: %v", err)
		}
		for _, picture := range []paint.Canvas{matrix.Large(s), matrix.Medium(s), matrix.Small(s)} {
			if panelsCalling(picture.RGBA) != strings.Contains(moods, "n") {
				t.Fatalf("wrong call at %v", picture.Rect)
			}
			bottom := &image.RGBA{Pix: picture.Pix[len(picture.Pix)-picture.Stride:]}
			for mood := scene.Resting; mood <= scene.Needy && len(moods) > 1; mood++ {
				if shown := panelsLit(bottom, func(c color.RGBA) bool { return c == paint.Of(mood) }) > 0; shown != (s.Count(mood) > 0) {
					t.Fatalf("the strip at %v is wrong about %s", picture.Rect, mood.Word())
				}
			}
		}
	})
}

// PANELS_PICTURES names a folder for a sheet of them. An iDotMatrix gets its pixels unchanged.
func TestPanelsTellBoardsApart(t *testing.T) {
	t.Parallel()
	boards := []string{"", "b", "n", "bnrd", "bbdr", "rrfr", "bnbbrdrbnr" + strings.Repeat("bbrdbrbbfb", 3), strings.Repeat("bbrb", 10)}
	sheet, seen, dir := paint.New(400*4, 400*6, color.RGBA{0x30, 0x30, 0x36, 0xff}), map[string]string{}, os.Getenv("PANELS_PICTURES")
	for column, moods := range boards {
		s := panelsScene(moods)
		small, err := timeboxsim.Decode(timebox.Encode(matrix.Small(s).RGBA, 0))
		if err != nil {
			t.Fatal(err)
		}
		for row, picture := range []*image.RGBA{panelsOnPixoo(t, s), matrix.Medium(s).RGBA, small} {
			if other, same := seen[string(picture.Pix)]; same {
				t.Errorf("%q looks like %q at %v", moods, other, picture.Rect)
			}
			if seen[string(picture.Pix)] = moods; dir != "" {
				at := image.Pt(column%4*400+8, (column/4*3+row)*400+8)
				draw.Draw(sheet, sheet.Rect.Add(at), matrix.Enlarge(picture), image.Point{}, draw.Src)
			}
		}
	}
	if dir != "" {
		var file bytes.Buffer
		if png.Encode(&file, sheet.RGBA) != nil || os.WriteFile(filepath.Join(dir, "panels.png"), file.Bytes(), 0o600) != nil {
			t.Error("the sheet was not saved")
		}
	}
}

func BenchmarkPanelPicture(b *testing.B) {
	for _, sessions := range []int{4, 1000} {
		s := panelsScene(strings.Repeat("bnrd", sessions/4))
		b.Run(fmt.Sprint(sessions), func(b *testing.B) {
			for b.Loop() {
				matrix.Large(s)
			}
		})
	}
}
