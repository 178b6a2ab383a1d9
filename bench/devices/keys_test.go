package devices_test

import (
	"archive/zip"
	"encoding/json"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/devices/keysim"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/config/need"
	"deckd/drivers/device/streamdeck"
	"deckd/drivers/device/ulanzi"
)

type keysManifest struct {
	UUID, CodePath, CodePathMac, Icon string
	Actions                           []struct {
		UUID, Name, Icon string
		States           []struct{ Image string }
		Encoder          struct{ Layout string }
	}
}

// keysInstall packs and unpacks a plugin. Its program is a script that runs the real one, which would be slow to compress.
func keysInstall(l *lab.Lab, archive string) (folder string, manifest keysManifest) {
	l.Write("program", "#!/bin/sh\nexec '"+filepath.Join(l.Bin, "deckkeys")+"' \"$@\"\n")
	result := l.Run("deckkeys", "pack", "dist", "v1.2.3-4-gabc", "program", "program")
	l.Must(lab.Unless(result.Code == 0, "pack: %s", result))
	packed, err := zip.OpenReader(l.Path("dist/" + archive))
	l.Must(err)
	defer packed.Close()
	l.Must(lab.Unshared(func() error { return os.CopyFS(l.Path("plugins"), packed) }))
	root, _, _ := strings.Cut(packed.File[0].Name, "/")
	folder = l.Path("plugins/" + root)
	l.Must(json.Unmarshal([]byte(l.Read(folder+"/manifest.json")), &manifest))
	return folder, manifest
}

// keysDesk is an app with the plugin running in it.
type keysDesk struct {
	*keysim.App
	l        *lab.Lab
	manifest keysManifest
	plugin   *lab.Process
}

func keysStart(l *lab.Lab, app *keysim.App, manifest keysManifest, plugin *exec.Cmd) *keysDesk {
	l.T.Cleanup(func() { l.Must(app.Close()) })
	d := &keysDesk{app, l, manifest, l.Start(plugin)}
	l.Eventually(func() error { return lab.Unless(app.Registered(), "no plugin registered: %s", d.plugin.Stderr()) })
	return d
}

// row places the actions of some names, from the left.
func (d *keysDesk) row(row int, dial bool, names ...string) (keys []*keysim.Key) {
	for column, name := range names {
		for _, action := range d.manifest.Actions {
			if action.Name == name {
				keys = append(keys, d.Place(keysim.Key{Action: action.UUID, Column: column, Row: row, Dial: dial}))
			}
		}
	}
	return keys
}

func (d *keysDesk) await(key *keysim.Key, texts ...string) {
	d.l.T.Helper()
	d.l.Eventually(func() error { return lab.Unless(d.Reads(key, texts...), "%s does not read %q", key.Action, texts) })
}

func (d *keysDesk) refused(key *keysim.Key) {
	d.l.T.Helper()
	before := d.Alerts(key)
	d.Press(key)
	d.l.Eventually(func() error { return lab.Unless(d.Alerts(key) > before, "%s flashed no warning", key.Action) })
}

// answer presses a key, again each time it is too new, and returns what the agent is told.
func (d *keysDesk) answer(key *keysim.Key, hook *lab.Process) string {
	d.l.T.Helper()
	alerts := -1
	d.l.Eventually(func() error {
		if now := d.Alerts(key); now > alerts && !hook.Exited() {
			alerts = now
			d.Press(key)
		}
		return lab.Unless(hook.Exited(), "%s answers nothing", key.Action)
	})
	return d.l.Wait(hook).Stdout
}

// shoot saves a picture if DECKD_TEST_PICTURES names a folder.
func (d *keysDesk) shoot(name string, side int) {
	if folder := os.Getenv("DECKD_TEST_PICTURES"); folder != "" {
		file, err := os.Create(filepath.Join(folder, name+".png"))
		d.l.Must(err)
		defer file.Close()
		d.l.Must(png.Encode(file, d.Render(side)))
	}
}

func keysSession(l *lab.Lab, project string) *payload.Session {
	l.Must(os.MkdirAll(l.Path(project), 0o700))
	session := payload.NewSession(l.Path(project), l.ClaudeDir)
	l.Hook(session.Prompt(project))
	l.AwaitState(session.ID, deck.Working)
	return session
}

func keysAsk(l *lab.Lab, call payload.Call) *lab.Process {
	l.Hook(call.Pre())
	return l.StartHook(call.Ask())
}

func keysWant(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q lacks %q", text, part)
	}
}

func TestKeysPluginPassesElgatosValidator(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	folder, _ := keysInstall(l, "io.deckd.keys.streamDeckPlugin")
	if result := l.Elgato("validate", "--no-update-check", folder); result.Code != 0 || !strings.Contains(result.Stdout, "Validation successful") {
		t.Error(result)
	}
}

func TestKeysOfAStreamDeck(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	folder, manifest := keysInstall(l, "io.deckd.keys.streamDeckPlugin")
	var layout struct{ Items []struct{ Key string } }
	l.Must(json.Unmarshal([]byte(l.Read(folder+"/"+manifest.Actions[1].Encoder.Layout)), &layout))
	app := keysim.StreamDeck(layout.Items[0].Key)
	d := keysStart(l, app, manifest, l.Command(folder+"/"+manifest.CodePathMac, app.StreamDeckArguments()...))
	top, low := d.row(0, false, "Session", "Session", "Session", "Stop"), d.row(1, false, "Approve", "Deny", "Option", "Option")
	strip := d.row(0, true, "Request", "Request", "Request", "Usage")
	approve, deny := low[0], low[1]

	d.await(approve, "deckd is", "off")
	daemon := l.Deckd()
	d.await(approve, "deckctl", "devices", "add", "streamdeck")
	d.await(strip[3], "streamdeck")
	d.shoot("streamdeck-notice", 120)
	l.WantRefused("takes no address", "devices", "add", "streamdeck", "/dev/null")
	l.Deckctl("devices", "add", "streamdeck")
	d.await(strip[3], "today", "$0.00")
	l.WantRefused("already added", "devices", "add", "streamdeck")
	if _, err := l.Client.PlugKeys(t.Context(), ops.KeyPlugin{Kind: deck.StreamDeckDevice}); deck.CodeOf(err) != deck.Conflict {
		t.Errorf("a second plugin: %v", err)
	}
	remote := client.Remote(daemon.URL, lab.Call(l, ops.CreateToken, ops.NewToken{Name: "far", Scope: deck.ScopeAdmin}).Token)
	for name, caller := range map[string]*client.Client{"TCP": remote, "an agent": client.Agent(l.Paths.Socket())} {
		if _, err := caller.PlugKeys(t.Context(), ops.KeyPlugin{Kind: deck.StreamDeckDevice}); deck.CodeOf(err) != deck.Forbidden {
			t.Errorf("a plugin from %s: %v", name, err)
		}
	}

	api, web := keysSession(l, "api"), keysSession(l, "web")
	first := keysAsk(l, api.Shell("go test ./...\nmake lint"))
	d.await(strip[0], "Bash - api", "go test ./...", "make lint")
	d.await(approve, "admit")
	l.Eventually(func() error {
		d.refused(approve)
		devices := lab.Call(l, ops.ListDevices, ops.None{})
		return lab.Unless(slices.ContainsFunc(devices, func(d deck.Device) bool { return d.Link != nil && strings.Contains(d.Link.Note, "only views") }), "%+v", devices)
	})
	l.Deckctl("devices", "admit", "streamdeck")
	l.Eventually(func() error { return lab.Unless(!d.Reads(approve, "admit"), "the key still asks for admission") })
	d.await(top[1], "web", "working")
	d.shoot("streamdeck-plus", 120)

	second := keysAsk(l, web.Shell("rm -rf ~/"))
	d.await(strip[0], "Bash 1/2")
	d.Turn(strip[1], -1)
	d.await(approve, "Danger")
	d.shoot("streamdeck-danger", 120)
	d.refused(approve)
	keysWant(t, d.answer(deny, second), `"deny"`)
	d.await(approve, "Approve")
	keysWant(t, d.answer(approve, first), `"allow"`)
	l.Eventually(func() error {
		audit := l.Deckctl("audit", "--json")
		return lab.Unless(strings.Contains(audit, "answerRequest") && strings.Contains(audit, "make lint"), "the audit log: %s", audit)
	})

	question := keysAsk(l, web.Tool("AskUserQuestion", payload.Fields{"questions": []payload.Fields{{
		"question": "Which database?", "header": "Store", "options": []payload.Fields{{"label": "SQLite"}, {"label": "Postgres, on a server"}},
	}}}))
	d.await(low[3], "Postgres,", "server")
	d.shoot("streamdeck-question", 120)
	keysWant(t, d.answer(low[3], question), `"Which database?":"Postgres, on a server"`)

	l.Deckctl("devices", "preview", "streamdeck", "-o", "preview.png")
	if size, err := png.DecodeConfig(strings.NewReader(l.Read("preview.png"))); err != nil || size.Width != 832 {
		t.Errorf("the preview is not of the four dials: %+v, %v", size, err)
	}
	l.Must(daemon.Stop())
	d.await(approve, "off")
	l.Deckd()
	d.await(top[0], "api")
	l.Deckctl("devices", "revoke", "streamdeck")
	d.await(top[0], "add", "streamdeck")
	l.Must(d.Close())
	if result := l.Wait(d.plugin); result.Code != 0 {
		t.Errorf("the plugin after its app: %s", result)
	}
}

func TestKeysOfAnUlanzi(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	folder, manifest := keysInstall(l, "com.ulanzi.deckd.ulanziPlugin.zip")
	for _, action := range manifest.Actions {
		l.Read(folder + "/" + action.Icon)
		l.Read(folder + "/" + action.States[0].Image)
	}
	l.Must(os.Chmod(folder+"/deckkeys", 0o644))
	l.Deckd()
	l.Deckctl("devices", "add", "ulanzi")
	l.Deckctl("devices", "admit", "ulanzi")
	app := keysim.Ulanzi(manifest.UUID)
	d := keysStart(l, app, manifest, l.Command(need.Program(t, "node"), folder+"/"+manifest.CodePath, "127.0.0.1", app.Port(), "en"))
	top, text := d.row(0, false, "Session", "Session", "Session", "Session", "Usage"), d.row(1, false, "Request", "Request", "Request", "Request", "Stop")
	low := d.row(2, false, "Approve", "Deny", "Option")

	session := keysSession(l, "shop")
	for _, project := range []string{"docs", "Größe"} {
		keysSession(l, project)
	}
	l.Hook(keysSession(l, "search").Stop("done"))
	hook := keysAsk(l, session.Shell("npm install --save-dev typescript vite && npm run build && npm test -- --coverage"))
	d.await(text[0], "npm insta")
	d.await(low[0], "Approve")
	d.await(top[2], "Grosse")
	d.await(top[3], "done")
	d.shoot("ulanzi", 144)

	for _, key := range text[1:4] {
		d.Remove(key)
	}
	d.await(low[0], "No room")
	d.refused(low[0])
	d.shoot("ulanzi-no-room", 144)
	d.row(1, false, "", "Request", "Request", "Request")
	d.await(low[0], "Approve")
	keysWant(t, d.answer(low[0], hook), `"allow"`)

	l.Eventually(func() error {
		d.Press(top[3])
		return lab.Unless(d.Reads(top[3], "idle"), "the finished session is not marked as seen")
	})
	d.Press(top[0])
	d.await(text[4], "Stop", "shop")
	l.Eventually(func() error {
		d.Press(text[4])
		audit := l.Deckctl("audit", "--json")
		return lab.Unless(strings.Contains(audit, "stopSession"), "the audit log: %s", audit)
	})
	l.Deckctl("devices", "test", "ulanzi")
	d.await(text[0], "a test")

	d.plugin.Kill()
	l.Eventually(func() error { return lab.Unless(!d.Registered(), "the program outlived its starter") })
	lab.Await(l, "a waiting link", ops.ListDevices, ops.None{}, func(devices []deck.Device) bool {
		return devices[0].Link.State == deck.LinkWaiting && devices[0].Link.Drops == 1
	})
}

func TestKeysFollowWhatEachAppSays(t *testing.T) {
	t.Parallel()
	studio := func(cmd, action, more string) string {
		return `{"cmd":"` + cmd + `","uuid":"` + ulanzi.UUID + `.` + action + `","key":"1_0","actionid":"` + action + `"` + more + `}`
	}
	const appear = `{"event":"willAppear","action":"io.deckd.keys.stop","context":"c","device":"d","payload":`
	type app interface {
		Hear([]byte) ([]deck.KeyEvent, any)
	}
	for app, steps := range map[app][][2]string{
		ulanzi.New(): {
			{studio("add", "stop", ""), "placed stop"},
			{studio("add", "deny", ""), "placed deny"},
			{studio("setactive", "deny", `,"active":false`), "placed stop"},
			{studio("run", "stop", ""), "down up"},
			{studio("keydown", "stop", ""), "down"},
			{studio("keyup", "stop", ""), ""},
			{studio("run", "stop", ""), "down up"},
			{studio("run", "stop", `,"isInMultiAction":true`), ""},
			{studio("run", "stop", `,"code":0`), ""},
			{"null", ""}, {"[", ""},
		},
		streamdeck.New("", ""): {
			{appear + `{"isInMultiAction":true}}`, ""},
			{appear + `{"coordinates":{"column":1,"row":0}}}`, "placed stop"},
			{`{"event":"deviceDidDisconnect","device":"d"}`, "placed"},
			{`{"event":"deviceDidConnect","device":"d"}`, "placed stop"},
			{`{"event":"touchTap","context":"c"}`, "down up"},
			{`{"event":"willDisappear","context":"c"}`, "placed"},
			{"null", ""}, {"[", ""},
		},
	} {
		for _, step := range steps {
			var got []string
			events, _ := app.Hear([]byte(step[0]))
			for _, event := range events {
				got = append(got, string(event.Change))
				for _, key := range event.Keys {
					got = append(got, string(key.Role))
				}
			}
			if strings.Join(got, " ") != step[1] {
				t.Errorf("%s gives %q, want %q", step[0], got, step[1])
			}
		}
	}
}
