package carry

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func picture(l *lab.Lab, width int) []byte {
	var file bytes.Buffer
	l.Must(png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 2))))
	return file.Bytes()
}

func upload(l *lab.Lab, by *client.Client, chat, name string, content []byte) deck.Upload {
	l.T.Helper()
	state, err := client.Call(l.T.Context(), by, ops.StartUpload, ops.NewUpload{SessionRef: ref(chat), Name: name, Size: int64(len(content))})
	l.Must(err)
	for part := range slices.Chunk(content, deck.MaxPartBytes) {
		state, err = client.Call(l.T.Context(), by, ops.SendUpload, ops.UploadPart{Upload: state.ID, Offset: state.Received, Bytes: part})
		l.Must(err)
	}
	return state
}

type reply struct {
	Status     string
	StatusCode int
	Header     http.Header
}

func get(l *lab.Lab, address, byteRange string) (reply, string) {
	l.T.Helper()
	request, err := http.NewRequestWithContext(l.T.Context(), http.MethodGet, address, nil)
	l.Must(err)
	if request.Close = true; byteRange != "" {
		request.Header.Set("Range", byteRange)
	}
	response, err := http.DefaultClient.Do(request)
	l.Must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	l.Must(err)
	return reply{response.Status, response.StatusCode, response.Header}, string(body)
}

func TestUploadsReachTheAgentAndItsMediaReachADevice(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "claude", "app")
	base := lab.Call(m.Lab, ops.Status, ops.None{}).URL
	phone := client.Remote(base, lab.Call(m.Lab, ops.CreateToken, ops.NewToken{Name: "phone", Scope: deck.ScopeAct}).Token)
	defer phone.Close()
	chat := m.start()
	wantCode := func(err error, code deck.Code) {
		t.Helper()
		if err == nil || deck.CodeOf(err) != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}

	big := bytes.Repeat([]byte("0123456789"), deck.MaxPartBytes/4)
	if stored := upload(m.Lab, phone, chat.ID, "big.bin", big); m.Read(stored.Path) != string(big) || stored.Image {
		t.Errorf("the upload %+v differs from what was sent", stored)
	}
	_, err := client.Call(t.Context(), phone, ops.StartUpload, ops.NewUpload{SessionRef: ref(chat.ID), Name: "huge", Size: deck.MaxUploadBytes + 1})
	wantCode(err, deck.TooLarge)
	_, err = client.Call(t.Context(), phone, ops.SendUpload, ops.UploadPart{Upload: "any", Bytes: big})
	wantCode(err, deck.TooLarge)

	notes, photo := upload(m.Lab, phone, chat.ID, "my notes.txt", []byte("greengage")), upload(m.Lab, phone, chat.ID, "photo", picture(m.Lab, 3))
	m.Write("chart.png", string(picture(m.Lab, 4)))
	m.Write("logo.svg", `<svg xmlns="http://www.w3.org/2000/svg"/>`)
	_, err = client.Call(t.Context(), phone, ops.SendChat, ops.ChatMessage{SessionRef: ref(chat.ID), Images: []string{m.Path("chart.png")}})
	wantCode(err, deck.Forbidden)
	// A request for permission would keep this turn from ending.
	script := m.agent.Script(model.Read(notes.Path), model.Read(m.Path("chart.png")), model.Say("See `chart.png` and logo.svg."))
	_, err = client.Call(t.Context(), phone, ops.SendChat, ops.ChatMessage{SessionRef: ref(chat.ID), Text: script.Cue, Images: []string{photo.Path}})
	m.Must(err)
	_, blocks := chat.AwaitReply("See `chart.png` and logo.svg.")
	wantBody(t, script, "greengage", true)
	wantBody(t, script, base64.StdEncoding.EncodeToString(picture(m.Lab, 3)), true)
	var types []string
	for _, block := range blocks {
		for _, media := range block.Media {
			types = append(types, string(block.Kind)+" "+media.Type)
		}
	}
	if want := []string{"user image/png", "tool image/png", "reply image/png", "reply image/svg+xml"}; !slices.Equal(types, want) {
		t.Errorf("the thread shows %q, want %q", types, want)
	}

	m.Write("private.png", string(picture(m.Lab, 5)))
	guest := client.Remote(base, lab.Call(m.Lab, ops.CreateToken, ops.NewToken{Name: "guest", Scope: deck.ScopeAnswer}).Token)
	defer guest.Close()
	askAsGuest := func(name string) error {
		_, err := client.Call(t.Context(), guest, ops.MediaTicket, ops.MediaRef{SessionRef: ref(chat.ID), Path: m.Path(name)})
		return err
	}
	m.Must(askAsGuest("chart.png"))
	wantCode(askAsGuest("private.png"), deck.NotFound)
	wantCode(askAsGuest("missing.png"), deck.NotFound)

	link := func(ticketed, path string) string {
		ticket, err := client.Call(t.Context(), phone, ops.MediaTicket, ops.MediaRef{SessionRef: ref(chat.ID), Path: m.Path(ticketed)})
		m.Must(err)
		return base + "/v1/chats/" + chat.ID + "/media?" + url.Values{"path": {m.Path(path)}, "ticket": {ticket.Ticket}}.Encode()
	}
	chart, whole := link("chart.png", "chart.png"), m.Read("chart.png")
	for _, c := range []struct {
		byteRange string
		status    int
		body      string
	}{{"", 200, whole}, {"bytes=1-3", 206, "PNG"}, {"bytes=-4", 206, whole[len(whole)-4:]}, {"bytes=0-1,3-4", 200, whole}, {"bytes=9999-", 416, ""}} {
		if response, body := get(m.Lab, chart, c.byteRange); response.StatusCode != c.status || c.body != "" && body != c.body {
			t.Errorf("the range %q gave %s and %q", c.byteRange, response.Status, body)
		}
	}
	if response, _ := get(m.Lab, link("logo.svg", "logo.svg"), ""); !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "sandbox; default-src 'none'") ||
		!strings.HasPrefix(response.Header.Get("Content-Disposition"), "attachment") {
		t.Errorf("a drawing could open as a page: %v", response.Header)
	}
	wantRefused := func(what, address string) {
		if response, _ := get(m.Lab, address, ""); response.StatusCode != http.StatusUnauthorized {
			t.Errorf("%s gave %s", what, response.Status)
		}
	}
	wantRefused("another file's ticket", link("logo.svg", "chart.png"))
	m.Deckctl("devices", "revoke", "phone")
	wantRefused("a revoked device's ticket", chart)

	m.awaitStored(chat.ID, "See `chart.png` and logo.svg.")
	m.Deckctl("export", chat.ID, "-o", "talk.md")
	if info, _ := os.Stat(m.Path("talk.md")); info.Mode().Perm() != 0o600 || m.Read("talk.md") != m.Deckctl("export", chat.ID) ||
		!strings.Contains(m.Read("talk.md"), "\nSee `chart.png` and logo.svg.\n") {
		t.Errorf("the file has mode %s and holds %s", info.Mode(), m.Read("talk.md"))
	}
	m.WantRefused("exists", "export", chat.ID, "-o", "talk.md")
}
