//go:build linux

package devices_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/devices/boardsim"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

type boardRig struct {
	*boardsim.Board
	l          *lab.Lab
	name, port string
}

func boardAdd(l *lab.Lab, name string, options boardsim.Options) boardRig {
	l.T.Helper()
	b := boardRig{boardsim.New(options), l, name, filepath.Join(l.Dir, name)}
	l.Must(b.Plug(b.port))
	l.T.Cleanup(func() {
		if b.Unplug(); len(b.Screen().Faults) > 0 {
			l.T.Errorf("%s dropped frames: %q", name, b.Screen().Faults)
		}
	})
	lab.Call(l, ops.AddHardware, ops.NewHardware{Kind: deck.SerialDevice, Address: b.port, Name: name})
	b.await("a view", func(s boardsim.Screen) bool { return s.Scope() == 1 })
	return b
}

func (b boardRig) await(what string, condition func(boardsim.Screen) bool) (s boardsim.Screen) {
	b.l.T.Helper()
	b.l.Eventually(func() error {
		s = b.Screen()
		return lab.Unless(s.Synced && condition(s), "%s has not got %s: %+v", b.name, what, s)
	})
	return s
}

func (b boardRig) admit() {
	b.l.T.Helper()
	lab.Call(b.l, ops.AdmitHardware, ops.HardwareTerms{DeviceRef: ops.DeviceRef{ID: b.name}})
	b.await("leave to act", func(s boardsim.Screen) bool { return s.Scope() == 2 })
}

func (b boardRig) prompt(start string) boardsim.Agent {
	b.l.T.Helper()
	return b.await(start, func(s boardsim.Screen) bool {
		return len(s.Agents) > 0 && strings.HasPrefix(s.Agents[0].Prompt.Detail, start)
	}).Agents[0]
}

func (b boardRig) want(code, field int, values ...any) {
	b.l.T.Helper()
	result, err := b.Request(field, boardsim.Of(values...))
	if b.l.Must(err); result.Int(1) != code {
		b.l.T.Fatalf("%s sent %d %v, and got %v; want %d", b.name, field, values, result, code)
	}
}

func (b boardRig) link(what string, condition func(deck.LinkHealth) bool) {
	b.l.T.Helper()
	lab.Await(b.l, what, ops.ListDevices, ops.None{}, func(devices []deck.Device) bool {
		return slices.ContainsFunc(devices, func(d deck.Device) bool { return d.Name == b.name && condition(*d.Link) })
	})
}

// pictures saves the board's screen and deckd's preview of it in the folder that BOARD_PICTURES names.
func (b boardRig) pictures(name string) {
	b.l.T.Helper()
	dir := os.Getenv("BOARD_PICTURES")
	if dir == "" {
		dir = b.l.Dir
	}
	preview := filepath.Join(dir, name+"-preview.png")
	b.l.Deckctl("devices", "preview", b.name, "-o", preview, "--force")
	_, _, err := image.Decode(strings.NewReader(b.l.Read(preview)))
	b.l.Must(err)
	var own bytes.Buffer
	b.l.Must(png.Encode(&own, b.Screen().Picture()))
	b.l.Write(filepath.Join(dir, name+"-board.png"), own.String())
}

func TestBoardAnswersOnlyWhatItShowsWhole(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	small := boardAdd(l, "small", boardsim.Options{MaxFrame: 512, Width: 128, Height: 64})
	lines := boardAdd(l, "lines", boardsim.Options{JSON: true, Fields: 31})
	session, other := payload.NewSession(l.Work, l.ClaudeDir), payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(session.Prompt("Fix the login test"))
	l.Hook(other.Prompt("Move billing to the new queue"))
	ask := func(command string) *lab.Process { return l.StartHook(session.Shell(command).Ask()) }
	decided := func(hook *lab.Process, decision string) {
		t.Helper()
		if result := l.Wait(hook); !strings.Contains(result.Stdout, `"behavior":"`+decision+`"`) {
			t.Fatalf("want %s: %s", decision, result)
		}
	}

	hook := ask("go test ./login")
	first := small.prompt("go test ./login")
	if same := lines.prompt("go test"); same.ID != first.ID || same.Status != boardsim.Waiting || !slices.Equal(same.Prompt.Labels, []string{"Allow", "Deny"}) {
		t.Fatalf("%+v\n%+v", first, same)
	}
	small.want(403, boardsim.Answer, first.ID, first.Prompt.ID, "1")
	small.want(403, boardsim.Interrupt, first.ID)
	small.pictures("viewing")
	small.admit()
	lines.admit()
	small.want(400, boardsim.Answer, first.ID, first.Prompt.ID, "9")
	small.want(409, boardsim.Answer, "another", first.Prompt.ID, "1")
	small.want(204, boardsim.Answer, first.ID, first.Prompt.ID, "1")
	decided(hook, "allow")

	long := "echo " + strings.Repeat("word ", 60) + "end"
	hook = ask(long)
	cut, whole := small.prompt("echo word"), lines.prompt(long)
	small.want(409, boardsim.Answer, first.ID, first.Prompt.ID, "1")
	small.want(403, boardsim.Answer, cut.ID, cut.Prompt.ID, "1")
	if !slices.Equal(cut.Prompt.Labels, []string{"Deny"}) || !strings.Contains(cut.Prompt.Context, "does not fit") {
		t.Errorf("%+v", cut)
	}
	lines.want(204, boardsim.Answer, whole.ID, whole.Prompt.ID, "1")
	decided(hook, "allow")

	hook = ask("sudo rm -rf /var/lib")
	risky := lines.prompt("sudo rm")
	lines.pictures("dangerous")
	lines.want(403, boardsim.Answer, risky.ID, risky.Prompt.ID, "1")
	lines.want(204, boardsim.Answer, risky.ID, risky.Prompt.ID, risky.Prompt.Keys[0])
	decided(hook, "deny")

	for _, b := range []boardRig{small, lines} {
		b.want(204, boardsim.GetState)
		b.want(77, boardsim.Ping, 77)
		b.want(404, boardsim.Focus, "nobody")
		b.want(403, boardsim.Send, first.ID, "go on")
		b.want(501, 34, first.ID)
	}
	small.want(204, boardsim.Interrupt, first.ID)
	l.AwaitSession(session.ID, "stopping", func(s deck.SessionDetail) bool { return s.Stopping })

	small.Send(0, boardsim.Subscribe, boardsim.Of(1, 1))
	small.await("only the second slot", func(s boardsim.Screen) bool { return s.Total == 2 && len(s.Agents) == 1 && s.Agents[0].Slot == 1 })
	lab.Call(l, ops.TestHardware, ops.DeviceRef{ID: "lines"})
	lines.prompt("a test")
	l.Deckctl("devices", "revoke", "small")
	l.Eventually(func() error { return lab.Unless(small.Screen().Scope() == 0, "a revoked board is still approved") })
}

// boardHeld reports whether a deckd has a port open.
func boardHeld(port string) bool {
	files, _ := filepath.Glob("/proc/[1-9]*/fd/*")
	return slices.ContainsFunc(files, func(file string) bool {
		if target, _ := os.Readlink(file); target != port {
			return false
		}
		name, _ := os.ReadFile(filepath.Join(file, "../../comm"))
		return string(name) == "deckd\n"
	})
}

func TestBoardComesBack(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	daemon := l.Deckd()
	plain := filepath.Join(l.Dir, "notes")
	l.Write(plain, "")
	l.Must(os.Symlink(plain, plain+".link"))
	for _, address := range []string{"", plain, plain + ".link", "/dev/null", "/dev/tty", "/dev/tty1", "/dev/ttyUSB0/../sda1", "ttyUSB0"} {
		if _, err := lab.Try(l, ops.AddHardware, ops.NewHardware{Kind: deck.SerialDevice, Address: address}); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("%q: %v", address, err)
		}
	}
	b := boardAdd(l, "knob", boardsim.Options{})
	b.admit()
	l.Hook(payload.NewSession(l.Work, l.ClaudeDir).Prompt("Fix the login test"))
	working := func(s boardsim.Screen) bool {
		return s.Scope() == 2 && len(s.Agents) == 1 && s.Agents[0].Status == boardsim.Running
	}
	id := b.await("the session", working).Agents[0].ID

	noise := make([]byte, 32<<10)
	_, _ = io.ReadFull(rand.NewChaCha8([32]byte{}), noise)
	torn := b.Encode(9, boardsim.Interrupt, boardsim.Of(id))
	b.Print(slices.Concat(noise, torn[:9], []byte{0}, torn[:12]))
	b.want(204, boardsim.GetState)
	b.link("damage counted", func(h deck.LinkHealth) bool { return h.Discarded > 0 && h.Drops == 0 })

	b.Print(bytes.Repeat(b.Encode(0, boardsim.Subscribe, boardsim.Of()), 2000))
	b.link("a flood dropped", func(h deck.LinkHealth) bool { return h.Discarded > 100 })
	b.Reset("2.0")
	b.await("the session after a reset", working)

	b.Unplug()
	b.link("unplugged", func(h deck.LinkHealth) bool { return strings.Contains(h.Error, "not plugged in") })
	l.Must(b.Plug(b.port))
	if again := b.await("the session on a new port", working).Agents[0].ID; again != id {
		t.Errorf("the agent %s became %s", id, again)
	}

	flasher := l.Start(l.Command("/bin/sh", "-c", fmt.Sprintf("exec sleep 600 3<%q", b.port)))
	b.link("given up", func(h deck.LinkHealth) bool {
		return h.State == deck.LinkDown && strings.Contains(h.Error, "leaves it alone")
	})
	flasher.Kill()
	b.Reset("3.0")
	b.await("the session after flashing", working)

	// A release holds across a restart, and so do the admission and the agent's id.
	port, err := filepath.EvalSymlinks(b.port)
	l.Must(err)
	if !boardHeld(port) {
		t.Fatal("nobody has the port open")
	}
	if l.Deckctl("devices", "release", "knob", "--for", "1h"); boardHeld(port) {
		t.Error("the port is open after its release")
	}
	l.Must(daemon.Stop())
	l.Deckd()
	if b.link("released", func(h deck.LinkHealth) bool { return h.State == deck.LinkReleased }); boardHeld(port) {
		t.Error("the port is open after a restart")
	}
	l.Deckctl("devices", "release", "knob", "--for", "0")
	b.Reset("4.0")
	if again := b.await("the session after a release", working).Agents[0].ID; again != id {
		t.Errorf("the agent %s became %s", id, again)
	}

	b.Unplug()
	b.Board = boardsim.New(boardsim.Options{ID: "a stranger"})
	l.Must(b.Plug(b.port))
	defer b.Unplug()
	b.await("only a view", func(s boardsim.Screen) bool { return s.Scope() == 1 })
	b.want(403, boardsim.Interrupt, id)
}

func TestBoardThatHangsDelaysNoOtherAndCatchesUp(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	hung, other := boardAdd(l, "hung", boardsim.Options{JSON: true, Fields: 15}), boardAdd(l, "other", boardsim.Options{})
	const sessions = 60 // Their frames are more than a pty holds.
	all := func(s boardsim.Screen) bool { return len(s.Agents) == sessions }
	resume := sync.OnceFunc(hung.Stall())
	defer resume()
	for range sessions {
		l.Hook(payload.NewSession(l.Work, l.ClaudeDir).Prompt(strings.Repeat("Fix the login test. ", 5)))
	}
	if other.await("every session", all); all(hung.Screen()) {
		t.Error("the board did not hang")
	}
	resume()
	hung.await("every session", all)
}

func TestBoardGreetsSoundlyAndSendsTextOnlyWithAct(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	b := boardAdd(l, "pad", boardsim.Options{})
	session := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(session.Prompt("Fix the login test"))
	id := b.await("the session", func(s boardsim.Screen) bool { return len(s.Agents) == 1 }).Agents[0].ID
	l.Deckctl("devices", "admit", "pad", "--scope", "act")
	b.await("leave to act", func(s boardsim.Screen) bool { return s.Scope() == 2 })
	const now, queue = 0, 2
	b.want(400, boardsim.Send, id, "")
	b.want(409, boardsim.Send, id, "then the docs", nil, now)
	b.want(202, boardsim.Send, id, "then the docs", nil, queue)
	l.AwaitSession(session.ID, "a queued message", func(s deck.SessionDetail) bool { return s.Queued == 1 })

	b.want(400, boardsim.Hello, 2, b.Options().ID)
	b.want(400, boardsim.Hello, 1, "")
	b.want(403, boardsim.Interrupt, id)
	b.link("why it was refused", func(h deck.LinkHealth) bool { return h.State != deck.LinkUp && h.Error != "" })
}
