package alerts_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

func TestAWebhookIsSignedAndItsFailureShows(t *testing.T) {
	l, hook := newLab(t)
	url := l.Deckd().URL
	l.Write("token", "\ufeffTOKEN\r\n")
	added := lab.JSON[deck.AddedChannel](l, "alerts", "add", "webhook", hook.URL+"/SECRET?key=SECRET", "--token-file", "token", "--json")
	l.WantRefused("has that URL already", "alerts", "add", "webhook", hook.URL+"/SECRET?key=SECRET")
	l.WantRefused("no channel", "alerts", "rm", hook.URL+"/SECRET")

	session := finish(l)
	got := hook.next()
	signature := hmac.New(sha256.New, must(base64.StdEncoding.DecodeString(strings.TrimPrefix(added.Secret, "whsec_"))))
	fmt.Fprintf(signature, "%s.%s.%s", got.Header.Get("webhook-id"), got.Header.Get("webhook-timestamp"), got.body)
	var body struct{ Kind, URL, Machine string }
	l.Must(json.Unmarshal(got.body, &body))
	if got.Header.Get("webhook-signature") != "v1,"+base64.StdEncoding.EncodeToString(signature.Sum(nil)) || got.Header.Get("Authorization") != "Bearer TOKEN" ||
		body.Kind+" "+body.Machine+" "+body.URL != "finished laptop "+url+"/#/session/"+session || strings.Contains(string(got.body), "PRIVATE") {
		t.Errorf("got %v and %s", got.Header, got.body)
	}

	lab.Await(l, "its end", ops.ListChannels, ops.None{}, func(c []deck.Channel) bool { return !c[0].SentAt.IsZero() })
	hook.status.Store(http.StatusForbidden)
	l.WantRefused("403 Forbidden", "alerts", "test")
	if shown := l.Deckctl("alerts"); !strings.Contains(shown, "ago: it answered 403 Forbidden") {
		t.Errorf("got %s", shown)
	}
	wantNoSecret(l, "SECRET", "TOKEN", added.Secret)
	l.Deckctl("alerts", "rm", "webhook")
	if left := l.Deckctl("alerts", "ls", "--json"); left != "[]\n" {
		t.Errorf("got %s", left)
	}
}

func TestNtfyGetsWhatASnoozeHeldBackAcrossARestart(t *testing.T) {
	l, ntfy := newLab(t)
	l.Setenv("DECKD_ALERTS_TEXT", "full")
	daemon := l.Deckd("--loopback")
	if refused := l.Run("deckctl", "alerts", "add", "ntfy", "https://ntfy.invalid/topic"); !strings.Contains(refused.Stderr, "--loopback") {
		t.Errorf("got %s", refused)
	}
	l.Deckctl("alerts", "add", "ntfy", ntfy.URL+"/sub/topic")
	l.Deckctl("alerts", "snooze", "1h")
	l.Deckctl("seen", finish(l))
	session := finish(l)
	awaitWaiting(l, 1)
	l.Must(daemon.Stop())
	url := l.Deckd().URL
	if shown := l.Deckctl("alerts"); !strings.Contains(shown, "with 1 alert waiting") || len(ntfy.got) > 0 {
		t.Errorf("got %s and %d alerts", shown, len(ntfy.got))
	}
	l.Deckctl("alerts", "snooze", "off")
	want := `{"click":"` + url + `/#/session/` + session + `","message":"claude on laptop has finished its turn.\nPRIVATE reply",` +
		`"priority":3,"title":"PRIVATE prompt (app) finished","topic":"topic"}`
	if got := ntfy.next(); got.URL.Path != "/sub/" || string(got.body) != want {
		t.Errorf("got %s at %s", got.body, got.URL)
	}

	if hours := lab.JSON[deck.AlertStatus](l, "alerts", "quiet", "22:00-7:30", "--tz", "Asia/Tokyo", "--json").Quiet; hours.To+hours.Zone != "07:30Asia/Tokyo" {
		t.Errorf("got %+v", hours)
	}
	for _, bad := range [][]string{{"quiet", "22:00"}, {"quiet", "22-7"}, {"snooze", "soon"}, {"snooze", "8d"}, {"add", "mail", ntfy.URL}} {
		if result := l.Run("deckctl", append([]string{"alerts"}, bad...)...); result.Code != 2 {
			t.Errorf("%q: %s", bad, result)
		}
	}
}

func TestTopInUseIsASignOfThePersonAndAStreamChimes(t *testing.T) {
	l, _ := newLab(t)
	l.Deckd()
	top := l.Terminal(filepath.Join(l.Bin, "deckctl"), "top")
	top.AwaitScreen("? help")
	where := func() string { return lab.Call(l, ops.GetAlerts, ops.None{}).Where }
	if strings.Contains(where(), "keyboard") {
		t.Error("top counts before a key is pressed")
	}
	top.PressUntil("Down", func() bool { return strings.Contains(where(), "top is in use") })

	ctx, cancel := context.WithTimeout(t.Context(), lab.Patience)
	defer cancel()
	stream := must(l.Client.Stream(ctx, ops.StreamOptions{Alerts: true}))
	defer stream.Close()
	last := must(stream.Next(ctx))
	session := finish(l)
	for {
		message := must(stream.Next(ctx))
		if message.Type == deck.AlertPatch {
			var got deck.AlertMessage
			if l.Must(json.Unmarshal(message.Raw, &got)); got.Seq != last.Seq || got.Alert.Session != session || len(message.Raw) >= 500 {
				t.Errorf("got %s after %s", message.Raw, last.Raw)
			}
			return
		}
		last = message
	}
}
