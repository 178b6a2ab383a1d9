package devices_test

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/card"
	"deckd/actors/device/scene"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/devices/readersim"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func readersLink(l *lab.Lab, name, what string, condition func(deck.LinkHealth) bool) (link deck.LinkHealth) {
	l.T.Helper()
	lab.Await(l, what, ops.ListDevices, ops.None{}, func(devices []deck.Device) bool {
		for _, d := range devices {
			if d.Name == name {
				link = *d.Link
			}
		}
		return condition(link)
	})
	return link
}

// readersKeep saves a picture for a person to look at, in the folder that READERS_PICTURES names.
func readersKeep(t *testing.T, name string, picture image.Image) {
	if dir := os.Getenv("READERS_PICTURES"); dir != "" {
		var file bytes.Buffer
		if png.Encode(&file, picture) != nil || os.WriteFile(filepath.Join(dir, name+".png"), file.Bytes(), 0o600) != nil {
			t.Errorf("%s was not saved", name)
		}
	}
}

func TestReaderPullsOnlyWhatHasChanged(t *testing.T) {
	t.Parallel()
	service := &readersim.Met{Start: time.Now().Truncate(time.Hour), Gate: make(chan struct{})}
	server := httptest.NewServer(service)
	t.Cleanup(server.Close)
	l := lab.New(t)
	l.Setenv("DECKD_WEATHER_URL", server.URL)
	daemon := l.Deckd()
	for _, size := range []string{"", "800", "800x", "0x0", "-800x480", "95x128", "2049x100", "1x2x3"} {
		if _, err := lab.Try(l, ops.AddHardware, ops.NewHardware{Kind: deck.EinkDevice, Address: size}); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("size %q: %v", size, err)
		}
	}
	add := func(name, size string) *readersim.Reader {
		return &readersim.Reader{URL: daemon.URL, Token: lab.Call(l, ops.AddHardware, ops.NewHardware{Kind: deck.EinkDevice, Name: name, Address: size}).Token}
	}
	reader := add("wall", "800 × 480")
	pull := func(status, sleep int) (feed deck.Feed) {
		t.Helper()
		reply, err := reader.Pull(t.Context(), "feed")
		if l.Must(err); reply.Status != status || reply.Sleep != sleep || status == http.StatusNotModified && len(reply.Body) > 0 {
			t.Fatalf("got %d and a sleep of %d, want %d and %d: %s", reply.Status, reply.Sleep, status, sleep, reply.Body)
		}
		if status == http.StatusOK {
			l.Must(json.Unmarshal(reply.Body, &feed))
		}
		return feed
	}
	pull(200, 3600)
	pull(304, 3600)
	if link := readersLink(l, "wall", "up", func(h deck.LinkHealth) bool { return h.State == deck.LinkUp }); link.Frames != 1 || !strings.Contains(link.Note, "last pulled") {
		t.Errorf("link: %+v", link)
	}

	l.Deckctl("weather", "set", "--lat", "-33.86785", "--lon", "151,20732", "--contact", "desk@example.org", "--name", "Sydney")
	if n := len(service.Requests()); n != 0 {
		t.Errorf("%d fetches before anything asked", n)
	}
	pull(304, 60) // The service hangs, and the feed does not.
	close(service.Gate)
	if shown := l.Deckctl("weather", "show"); !strings.Contains(shown, "Sydney at -33.87, 151.21") || !strings.Contains(shown, "MET Norway, CC BY 4.0") {
		t.Errorf("weather show:\n%s", shown)
	}
	if feed := pull(200, 3600); feed.Weather == nil || feed.Weather.Hours[0].Celsius != -4 {
		t.Errorf("weather: %+v", feed.Weather)
	}
	if asked := service.Requests(); len(asked) != 1 || asked[0].URL.RawQuery != "lat=-33.87&lon=151.21" || !strings.HasSuffix(asked[0].UserAgent(), " desk@example.org") {
		t.Errorf("requests: %+v", asked)
	}

	busy, needy := payload.NewSession(l.Work, l.ClaudeDir), payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(busy.Prompt("Move billing to the new queue"))
	// Devices learn of a change a moment after the board.
	pullUntil := func(condition func(deck.Feed) bool) (feed deck.Feed) {
		l.Eventually(func() error {
			reply, err := reader.Pull(t.Context(), "feed")
			feed = deck.Feed{}
			return lab.Unless(err == nil && json.Unmarshal(reply.Body, &feed) == nil && condition(feed), "%v: %s", err, reply.Body)
		})
		return feed
	}
	pullUntil(func(f deck.Feed) bool { return f.Working == 1 && strings.HasPrefix(f.Cards[0].Name, "Move") })
	l.Hook(busy.Shell("ls").Pre())
	l.AwaitSession(busy.ID, "running a tool", func(s deck.SessionDetail) bool { return s.Tool != "" })
	pull(304, 900)
	l.Hook(needy.Prompt("Fix the login redirect"))
	l.StartHook(needy.Shell("npm test").Ask())
	request := l.AwaitRequest()
	feed := pullUntil(func(f deck.Feed) bool { return f.NeedYou == 1 && f.Cards[0].Request == request.ID })
	if feed.Working != 1 || feed.NextPull != 900 || feed.Cards[0].Text != "Bash: npm test" {
		t.Errorf("feed: %+v", feed)
	}

	for name, r := range map[string]*readersim.Reader{"800x480": reader, "296x128": add("tag", "296x128"), "250x122": add("odd", "250x122")} {
		_, err := r.Wake(t.Context())
		l.Must(err)
		readersKeep(t, name, r.Screen)
		if again, _ := r.Wake(t.Context()); again.Status != http.StatusNotModified {
			t.Errorf("%s: an unchanged picture gave %d", name, again.Status)
		}
		file, err := r.Pull(t.Context(), "picture?format=png")
		l.Must(err)
		picture, err := png.Decode(bytes.NewReader(file.Body))
		if l.Must(err); file.Body[24] != 1 || card.Size(picture.Bounds().Size()).String() != name || r.Screen.GrayAt(0, 0).Y != 0 {
			t.Fatalf("%s: a PNG of depth %d and size %v, whose corner is %v", name, file.Body[24], picture.Bounds(), r.Screen.At(0, 0))
		}
		for i := range r.Screen.Pix {
			if x, y := i%r.Screen.Stride, i/r.Screen.Stride; color.GrayModel.Convert(picture.At(x, y)) != r.Screen.At(x, y) {
				t.Fatalf("%s: raw and PNG differ at %d,%d", name, x, y)
			}
		}
	}

	// A test that it sleeps through is not called a success, and waits for it.
	trial, giveUp := context.WithCancel(t.Context())
	tested := make(chan error)
	go func() {
		_, err := client.Call(trial, l.Client, ops.TestHardware, ops.DeviceRef{ID: "wall"})
		tested <- err
	}()
	readersLink(l, "wall", "asleep", func(h deck.LinkHealth) bool { return strings.Contains(h.Error, "when it next pulls") })
	if giveUp(); <-tested == nil {
		t.Error("the test passed without a pull")
	}
	if !pull(200, 60).Sample {
		t.Error("the test picture did not wait")
	}

	// A restart keeps the forecast, and --loopback fetches no other.
	l.Must(daemon.Stop())
	reader.URL = l.Deckd("--loopback").URL
	if lab.Call(l, ops.GetWeather, ops.WeatherQuery{}).Forecast == nil {
		t.Error("the forecast was lost")
	}
	l.Deckctl("weather", "set", "--lat", "1", "--lon", "2", "--contact", "https://example.org")
	l.WantRefused("--loopback", "weather", "show")
	if feed := pullUntil(func(deck.Feed) bool { return true }); feed.Weather != nil || len(service.Requests()) != 1 {
		t.Errorf("under --loopback: %d fetches, %+v", len(service.Requests()), feed.Weather)
	}
	if cleared := lab.JSON[deck.Weather](l, "weather", "clear", "--json"); cleared.Place != nil {
		t.Errorf("after clear: %+v", cleared)
	}
	l.Deckctl("devices", "revoke", "wall")
	pull(401, 0)
}

func readersContent(sessions int, title string) deck.FeedContent {
	at := time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC)
	var all []deck.Session
	for i := range sessions {
		state := []deck.State{deck.Working, deck.Waiting, deck.Idle, deck.Errored, deck.Waiting, deck.Working, deck.Idle}[min(i, 5+i%2)]
		all = append(all, deck.Session{ID: string(rune('a' + i)), Project: string(rune('p' + i)), Title: title, State: state, Since: at.Add(time.Duration(i) * time.Minute), Reason: "rate limit"})
	}
	usage := device.Usage{Today: deck.UsageReport{Total: deck.Totals{CostUSD: new(12.345)}}, Limits: []deck.Limit{
		{LimitReading: deck.LimitReading{Agent: "claude", UsedPercent: 62.4, ResetsAt: at.Add(3 * time.Hour)}, Window: "5-hour"},
		{LimitReading: deck.LimitReading{Agent: "codex", UsedPercent: 18, ResetsAt: at.Add(80 * time.Hour)}, Window: "weekly"},
	}}
	sky := deck.Sky{Words: "light rain showers"}
	forecast := &deck.Forecast{Hours: []deck.WeatherHour{{At: at, Celsius: 14, Sky: sky}}, Days: []deck.WeatherDay{{Date: "2026-06-01", Low: -12, High: -3, RainMM: 1.2, Sky: sky}}, Credit: "Weather: MET Norway"}
	asks := []deck.Request{{ID: "1", Session: "b", Tool: "Bash", Summary: "rm -rf build " + title, Danger: true}, {ID: "2", Session: "e", Tool: "Edit", Summary: "src/login.ts"}}
	return card.Content(scene.Of(all, asks), usage, deck.Weather{Place: &deck.WeatherPlace{Name: title, Degrees: deck.Celsius}, Forecast: forecast})
}

func TestReaderSignatureIgnoresTheClock(t *testing.T) {
	content := readersContent(30, "Réparer la connexion")
	first, _ := card.Feed(content, time.Now(), false)
	later, _ := card.Feed(content, time.Now().Add(50*time.Hour).In(time.FixedZone("", 3600)), true)
	other, _ := card.Feed(readersContent(31, "Réparer la connexion"), time.Now(), false)
	if first.Signature != later.Signature || first.Signature == other.Signature || len(first.Cards) != 24 || first.Cards[1].Request != "2" {
		t.Errorf("signatures %s, %s and %s; cards %+v", first.Signature, later.Signature, other.Signature, first.Cards)
	}
	for _, size := range []card.Size{{X: 800, Y: 480}, {X: 296, Y: 128}, {X: 480, Y: 800}, {X: 200, Y: 200}} {
		readersKeep(t, "full-"+size.String(), card.Picture(content, size, time.UTC))
	}
}

func TestReaderPictureFitsAnyScreenAndText(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		size := card.Size{X: rapid.IntRange(96, 300).Draw(t, "width"), Y: rapid.IntRange(96, 260).Draw(t, "height")}
		bits := card.Pack(card.Picture(readersContent(rapid.IntRange(0, 30).Draw(t, "sessions"), rapid.String().Draw(t, "title")), size, time.UTC))
		if len(bits) != (size.X+7)/8*size.Y || bytes.Count(bits, []byte{0xff}) == len(bits) {
			t.Fatalf("%d bytes, or a blank screen", len(bits))
		}
	})
}
