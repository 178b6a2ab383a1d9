package devices_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
	"deckd/config/need"
	"deckd/drivers/device/decklink/wire"
)

func TestFirmwareCoreUnderSanitizers(t *testing.T) {
	t.Parallel()
	need.Program(t, "cc")
	out := t.TempDir()
	avrMake(lab.New(t), out, "core-test")
	command := exec.CommandContext(t.Context(), filepath.Join(out, "core-test"), "1000")
	command.Env = []string{"ASAN_OPTIONS=detect_leaks=0"} // The core has no heap, and the leak check needs ptrace.
	if output, err := command.CombinedOutput(); err != nil || string(output) != "passed 1000 random rounds\n" {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestFirmwareOnASimulatedUno(t *testing.T) {
	t.Parallel()
	l, out := lab.New(t), t.TempDir()
	need.Program(t, "avr-g++")
	for _, path := range []string{"/usr/include/simavr/parts", "/usr/share/arduino/hardware/arduino/avr"} {
		if runtime.GOOS != "linux" || !l.Exists(path) {
			need.Missing(t, path)
		}
	}
	avrMake(l, out, "uno-sim", "StatusLed.elf", "OledTile.elf", "Knob.elf")
	t.Run("the LED and the tile follow a fleet", func(t *testing.T) { avrFollowFleet(lab.New(t), out) })
	t.Run("the knob keeps up with a full line", func(t *testing.T) { avrKeepUp(lab.New(t), out) })
	t.Run("the knob answers Claude Code", func(t *testing.T) { avrAnswerClaude(lab.New(t), out) })
}

func avrAdd(l *lab.Lab, out, sketch string) *avrUno {
	l.T.Helper()
	uno := avrStart(l, out, sketch)
	l.Deckctl("devices", "add", "serial", uno.port, "--name", sketch)
	return uno
}

func avrFollowFleet(l *lab.Lab, out string) {
	l.Deckd()
	sessions := make([]*payload.Session, 12)
	for i := range sessions {
		sessions[i] = payload.NewSession(l.Work, l.ClaudeDir)
		l.Hook(sessions[i].Start())
	}
	led, tile := avrAdd(l, out, "StatusLed"), avrAdd(l, out, "OledTile")
	tile.await("tile-idle", "idle")
	led.awaitLED(0, 0)

	l.Hook(sessions[3].Prompt("Fix the login"))
	l.Hook(sessions[3].Shell("go test").Pre())
	tile.await("tile-working", "working", "Fix the login")
	led.awaitLED(10, 10)

	// Frames of the largest size come back to back while the tile redraws.
	var open []deck.Request
	for i, session := range sessions[8:] {
		l.Hook(session.Prompt(fmt.Sprint("Task ", i)))
		l.StartHook(session.Shell(fmt.Sprint("echo ", i, strings.Repeat(" word", 150))).Ask())
		// Or the next hook could overtake this one.
		open = lab.Await(l, "its request", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == i+1 })
		tile.await("tile-long", "Bash: echo 0", "[not shown in full]", "needs you")
	}
	led.awaitLED(3, 7)
	l.Deckctl("deny", open[0].ID)
	tile.await("tile-next", "Bash: echo 1")

	lab.Call(l, ops.SetHardware, ops.HardwareChange{DeviceRef: ops.DeviceRef{ID: "OledTile"}, HardwareSettings: deck.HardwareSettings{Orientation: deck.Portrait}})
	tile.portrait = true
	tile.await("tile-portrait", "Bash: echo 1", "[cut off]")
	led.wantSound()
	tile.wantSound()
}

// avrKeepUp plays deckd, to send the frames that are slowest to handle with no pause between them.
func avrKeepUp(l *lab.Lab, out string) {
	knob := avrStart(l, out, "Knob")
	port, err := os.OpenFile(knob.port, os.O_RDWR|syscall.O_NOCTTY, 0)
	l.Must(err)
	defer port.Close()
	send := func(frame wire.Frame) {
		data, _ := wire.Binary.Encode(&frame)
		_, err := port.Write(data)
		l.Must(err)
	}
	knob.await("knob-offline", "offline")
	send(wire.Frame{Welcome: &wire.Welcome{Approved: true, Scope: wire.ScopeAct}})
	for i := range 100 {
		prompt := &wire.Prompt{ID: fmt.Sprintf("%015d", i), Title: fmt.Sprint("Tool ", i), Detail: strings.Repeat("x", 90+i*7%31)}
		prompt.Options = slices.Repeat([]wire.Option{{Key: "1", Label: strings.Repeat("y", 18)}}, 6)
		agent := &wire.Agent{
			ID: "eleven-long", Slot: 1, Title: strings.Repeat("t", 30), Tool: 1, Status: wire.Waiting, StatusSinceMs: 1 << 41, Folder: "app",
			Waiting: prompt, AttentionSlot: 1,
		}
		send(wire.Frame{AgentChanged: &wire.AgentChanged{Agent: agent}})
	}
	knob.await("knob-flooded", "Tool 99")
	knob.wantSound()
}

func avrAnswerClaude(l *lab.Lab, out string) {
	claude := l.Claude(lab.CurrentClaude)
	l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	script := claude.Open().Prompt(
		model.Shell("touch allowed.txt"), model.Shell("touch denied.txt"), model.Shell("touch long.txt "+strings.Repeat("x", 110)),
		model.Ask{{Text: "Which name?", Options: []string{"Ada", "Bo"}}},
	)
	first := l.AwaitRequest()
	knob := avrAdd(l, out, "Knob")
	settle := func() { knob.do("wait 900") } // in simulated time, which a busy machine cannot shorten

	knob.await("knob-viewing", "Bash: touch allowed.txt")
	settle()
	knob.do("press")
	l.Deckctl("devices", "admit", "Knob")
	knob.await("knob-allow", "Bash: touch allowed.txt", "Allow")
	settle()
	if l.AwaitRequest().ID != first.ID {
		l.T.Fatal("a knob that was not admitted answered")
	}
	l.WantNoFile("allowed.txt")
	knob.do("press")
	l.AwaitFile("allowed.txt")

	knob.await("knob-second", "Bash: touch denied.txt", "Allow")
	knob.do("turn 1")
	knob.await("knob-deny", "< Deny")
	settle()
	knob.do("press")

	knob.await("knob-long", "Bash: touch long.txt", "[not shown in full]", "Deny")
	knob.do("turn -2")
	settle()
	knob.do("press")

	knob.await("knob-question", "Which name?", "Ada")
	knob.do("turn 1")
	knob.await("knob-option", "< Bo")
	settle()
	knob.do("press")
	if results := l.AwaitResults(script, 4); !strings.Contains(fmt.Sprint(results[3]), "Bo") {
		l.T.Errorf("the model was told %+v", results)
	}
	l.WantNoFile("denied.txt")
	l.WantNoFile("long.txt")
	knob.wantSound()
}
