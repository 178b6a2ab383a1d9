package devices_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/config/need"
)

// trayHost stands in for a desktop's StatusNotifier watcher and host.
type trayHost struct {
	*lab.Lab
	bus        *dbus.Conn
	registered chan func() dbus.BusObject
	item, menu dbus.BusObject
}

type trayEntry struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

func (h *trayHost) RegisterStatusNotifierItem(sender dbus.Sender, path string) *dbus.Error {
	h.registered <- func() dbus.BusObject { return h.bus.Object(string(sender), dbus.ObjectPath(path)) }
	return nil
}

func trayDesktop(l *lab.Lab) *trayHost {
	address := "unix:path=" + l.Dir + "/bus"
	l.Write("bus.conf", `<busconfig><type>session</type><listen>`+address+`</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	l.Start(l.Command(need.Program(l.T, "dbus-daemon"), "--nofork", "--nosyslog", "--config-file="+l.Path("bus.conf")))
	h := &trayHost{Lab: l, registered: make(chan func() dbus.BusObject, 4)}
	l.Eventually(func() (err error) { h.bus, err = dbus.Connect(address); return err })
	l.T.Cleanup(func() { h.bus.Close() })
	l.Must(h.bus.Export(h, "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher"))
	_, err := h.bus.RequestName("org.kde.StatusNotifierWatcher", dbus.NameFlagDoNotQueue)
	l.Must(err)
	l.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	return h
}

func (h *trayHost) awaitItem() {
	h.Eventually(func() error { return lab.Unless(len(h.registered) > 0, "no item has registered") })
	h.item = (<-h.registered)()
	var path dbus.ObjectPath
	h.Must(h.item.StoreProperty("org.kde.StatusNotifierItem.Menu", &path))
	h.menu = h.bus.Object(h.item.Destination(), path)
}

// entries maps each line of the menu, as "parent > child", to its id. A line that cannot be clicked is in brackets.
func (h *trayHost) entries() map[string]int32 {
	var root trayEntry
	h.Must(h.menu.Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(new(uint32), &root))
	all := map[string]int32{}
	var walk func(trayEntry, string)
	walk = func(parent trayEntry, path string) {
		for _, child := range parent.Children {
			var entry trayEntry
			h.Must(child.Store(&entry))
			label := strings.NewReplacer("__", "_", "_", "").Replace(entry.Properties["label"].Value().(string))
			if !entry.Properties["enabled"].Value().(bool) {
				label = "[" + label + "]"
			}
			all[path+label] = entry.ID
			walk(entry, path+label+" > ")
		}
	}
	walk(root, "")
	return all
}

func (h *trayHost) await(lines ...string) (entries map[string]int32) {
	h.T.Helper()
	h.Eventually(func() error {
		entries = h.entries()
		return lab.Unless(!slices.ContainsFunc(lines, func(line string) bool { return entries[line] == 0 }), "the menu is %v, without one of %q", entries, lines)
	})
	return entries
}

func (h *trayHost) click(id int32) {
	h.Must(h.menu.Call("com.canonical.dbusmenu.Event", 0, id, "clicked", dbus.MakeVariant(""), uint32(0)).Err)
}

// clickUntil repeats, since the library drops a click that comes in the instant in which its line is made.
func (h *trayHost) clickUntil(line string, done func() bool) {
	h.T.Helper()
	id, clicked := h.await(line)[line], time.Time{}
	h.Eventually(func() error {
		if time.Since(clicked) > time.Second {
			clicked = time.Now()
			h.click(id)
		}
		return lab.Unless(done(), "a click on %q has done nothing", line)
	})
}

// wantIcon saves the icon if DECKD_TEST_PICTURES names a folder.
func (h *trayHost) wantIcon(name string, orange bool) {
	h.T.Helper()
	var pixmaps []struct {
		Width, Height int32
		ARGB          []byte
	}
	h.Must(h.item.StoreProperty("org.kde.StatusNotifierItem.IconPixmap", &pixmaps))
	icon, count := image.NewNRGBA(image.Rect(0, 0, int(pixmaps[0].Width), int(pixmaps[0].Height))), 0
	for i, p := range slices.Collect(slices.Chunk(pixmaps[0].ARGB, 4)) {
		if copy(icon.Pix[4*i:], []byte{p[1], p[2], p[3], p[0]}); (color.RGBA{p[1], p[2], p[3], p[0]}) == paint.Of(scene.Needy) {
			count++
		}
	}
	if icon.Rect.Empty() || orange != (count > len(icon.Pix)/4/8) {
		h.T.Errorf("%s: %d pixels of %v are orange", name, count, icon.Rect)
	}
	if dir := os.Getenv("DECKD_TEST_PICTURES"); dir != "" {
		var file bytes.Buffer
		h.Must(png.Encode(&file, icon))
		h.Write(dir+"/tray-"+name+".png", file.String())
	}
}

func TestTheTrayShowsWhoNeedsYouAndItsMenuActs(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.NeedOwnNetwork() // And so Linux.
	const program = "decktray"
	l.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+l.Dir+"/absent")
	if result := l.Run(program); result.Code != 1 || !strings.Contains(result.Stderr, "no desktop session") {
		t.Errorf("without a bus: %s", result)
	}
	l.Write("browser", `printf %s "$1" > link.new && mv link.new link`)
	l.Setenv("BROWSER", "sh "+l.Path("browser"))
	h := trayDesktop(l)
	// systray 1.12.2 races with itself on the menu's revision number, so only a race through our code fails the test.
	command := l.Command(program)
	command.Env = append(command.Env, "GORACE=exitcode=0 atexit_sleep_ms=0 log_path="+l.Path("races"))
	tray := l.Start(command)
	h.awaitItem()
	h.await("[deckd is not running]", "Quit")
	h.wantIcon("away", false)

	deckd := l.Deckd()
	h.await("[0 sessions, 0 working]")
	h.wantIcon("calm", false)
	session := payload.NewSession(l.Work, l.ClaudeDir)
	hook := l.StartHook(session.Shell("make run_tests\necho done").Ask())
	first := h.await("[1 agent needs you]", "app: Bash > [make run_tests ↵]", "app: Bash > [echo done]", "app: Bash > Deny", "app: Bash > Allow")
	h.wantIcon("needy", true)

	deckd.Kill()
	h.await("[deckd is not running]")
	deckd = l.Deckd()
	l.AwaitRequest()
	h.clickUntil("app: Bash > Allow", hook.Exited)
	if reply := l.Wait(hook).Stdout; !strings.Contains(reply, `"allow"`) {
		t.Fatalf("the hook has replied %q", reply)
	}

	for command, why := range map[string]string{"rm -rf /": "it is flagged as dangerous", "echo " + strings.Repeat("long ", 130): "it does not fit the screen"} {
		hook = l.StartHook(session.Shell(command).Ask())
		if menu := h.await("app: Bash > [Approve it in the page: "+why+"]", "app: Bash > Deny"); menu["app: Bash > Allow"] != 0 {
			t.Errorf("the menu offers to allow though %s", why)
		}
		h.click(first["app: Bash > Allow"])
		h.clickUntil("app: Bash > Deny", hook.Exited)
		if reply := l.Wait(hook).Stdout; !strings.Contains(reply, `"deny"`) {
			t.Fatalf("the hook has replied %q", reply)
		}
	}

	const tool = "mcp__warehouse_of_the_billing_team__read_drop"
	hook = l.StartHook(session.Tool(tool+"_table", payload.Fields{"id": 1}).Ask())
	h.Eventually(func() error {
		menu := fmt.Sprint(h.entries())
		return lab.Unless(strings.Contains(menu, " > ["+tool+"_tabl]") && strings.Contains(menu, " > [e ↵]"), "the menu cuts the tool's name: %s", menu)
	})
	l.Deckctl("deny", session.ID)
	l.Wait(hook)

	trayFocus(h)
	h.clickUntil("Open the panel", func() bool { return l.Exists("link") })
	code, found := strings.CutSuffix(strings.TrimPrefix(l.Read("link"), deckd.URL+"/#login="), "&to=panel")
	if _, err := client.Call(t.Context(), client.Remote(deckd.URL, ""), ops.RedeemLogin, ops.LoginCode{Code: code}); err != nil || !found {
		t.Errorf("the link %s gives %v", l.Read("link"), err)
	}
	id := h.await("Quit")["Quit"]
	h.menu.Go("com.canonical.dbusmenu.Event", dbus.FlagNoReplyExpected, nil, id, "clicked", dbus.MakeVariant(""), uint32(0))
	if result := l.Wait(tray); result.Code != 0 {
		t.Errorf("it ended with %s", result)
	}
	if races := fmt.Sprint("races.", command.Process.Pid); l.Exists(races) && strings.Contains(l.Read(races), "api/decktray/") {
		t.Error(l.Read(races))
	}
}

// trayFocus sees the click arrive. bench/hosts tests what deckd then does with each terminal.
func trayFocus(h *trayHost) {
	need.Program(h.T, "tmux")
	session := lab.JSON[deck.SessionDetail](h.Lab, "new", "--agent", "shell", "--title", "other", "--json")
	h.clickUntil("Sessions > other (idle)", func() bool {
		return slices.ContainsFunc(lab.Call(h.Lab, ops.ListAudit, ops.AuditPage{}), func(entry deck.AuditEntry) bool {
			return entry.Action == ops.FocusSession.Name && entry.Target == session.ID
		})
	})
}
