package device_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/scene"
)

func TestAFailingLinkBacksOffAndComesBack(t *testing.T) {
	for _, takes := range []time.Duration{0, 12 * time.Second} {
		inRig(t, func(r *rig) {
			r.add("knob", func(context.Context, *device.Link) error { time.Sleep(takes); return errors.New("unplugged") })
			time.Sleep(5 * time.Minute)
			r.want("knob", deck.LinkDown, "unplugged")
			r.locked(func() {
				opened, least := r.opened["knob"], 250*time.Millisecond
				for i := 1; i < len(opened); i++ {
					if pause := opened[i].Sub(opened[i-1]) - takes; pause < least || pause > least*5/4 {
						r.t.Errorf("pause %d is %v, want about %v", i, pause, least)
					}
					least = min(2*least, 15*time.Second)
				}
				if r.scripts["knob"] = nil; len(opened) < 10 {
					r.t.Errorf("it tried %d times", len(opened))
				}
			})
			time.Sleep(19*time.Second + takes)
			r.want("knob", deck.LinkUp, "")
		})
	}
}

func TestAPanickingHangingOrFloodingDriverTouchesNoOther(t *testing.T) {
	inRig(t, func(r *rig) {
		r.add("unopenable", nil)
		r.add("panics", func(context.Context, *device.Link) error { panic("in Serve") })
		r.add("hangs", func(context.Context, *device.Link) error { time.Sleep(50 * time.Second); return nil })
		r.add("greets", func(ctx context.Context, link *device.Link) (err error) {
			for n := 0; err == nil; n++ {
				err = link.Up(ctx, deck.Peer{Identity: fmt.Sprint("board-", n)})
			}
			return err
		})
		presses, sound := r.admitted("presses"), r.admitted("sound")
		ask := r.ask(deck.Request{ID: "r1", Summary: "ls"})
		for range 1000 {
			_ = presses.Press(r.t.Context(), ask.Press("2", false))
		}
		r.must(sound.Press(r.t.Context(), ask.Press("1", true)))
		time.Sleep(10 * time.Second)
		r.want("unopenable", deck.LinkDown, "panicked: in Open")
		r.want("panics", deck.LinkDown, "panicked: in Serve")
		r.want("sound", deck.LinkUp, "")
		r.locked(func() {
			if len(r.opened["sound"]) != 1 || r.shown["sound"].Ask("r1") == nil || len(r.answers) != 21 || r.answers[20] != "r1 allow" || r.writes > 45 {
				r.t.Errorf("opened %d times, with %d answers and %d writes", len(r.opened["sound"]), len(r.answers), r.writes)
			}
		})
		if discarded := presses.Health().Discarded; discarded != 980 {
			r.t.Errorf("%d presses were discarded", discarded)
		}
		began := time.Now()
		if r.stop(); time.Since(began) > 3*time.Second || r.holds("sound") {
			r.t.Errorf("stopping took %v", time.Since(began))
		}
	})
}

func TestRevokingClosesTheLinkAndEndsItsRights(t *testing.T) {
	inRig(t, func(r *rig) {
		link := r.admitted("knob")
		ask := r.ask(deck.Request{ID: "r1", Summary: "ls"})
		if !r.Board.Watched() {
			r.t.Error("an admitted knob does not count as somebody looking")
		}
		r.must(failure(r.Gate.Revoke(r.t.Context(), access.Owner, "knob", false)))
		if r.holds("knob") || r.Board.Watched() || len(r.Actors()) > 0 {
			r.t.Error("something is left of it")
		}
		r.refused(link.Press(r.t.Context(), ask.Press("2", false)), deck.Unauthorized, "")
		if r.add("knob", nil).Device().Scope != deck.ScopeView {
			r.t.Error("added again, it has its old scope")
		}
	})
}

func TestAnAddressIsOpenedAgainOnlyOnceItsLastLinkHasLeft(t *testing.T) {
	inRig(t, func(r *rig) {
		r.add("panel", func(ctx context.Context, _ *device.Link) error { <-ctx.Done(); time.Sleep(time.Second); return nil })
		r.must(failure(r.Gate.Revoke(r.t.Context(), access.Owner, "panel", false)))
		r.add("panel", nil)
		r.want("panel", deck.LinkWaiting, "")
		time.Sleep(time.Second)
		r.want("panel", deck.LinkUp, "")
	})
}

func TestWhatCannotAnswerIsNotAdmitted(t *testing.T) {
	for _, kind := range []deck.DeviceKind{deck.PixooDevice, deck.TimeboxDevice, deck.IDotMatrixDevice, deck.AndroidDevice, deck.EinkDevice} {
		if err := access.CheckHardwareScope(deck.Device{Kind: kind, Hardware: &deck.Hardware{}}, deck.ScopeAnswer); err == nil {
			t.Errorf("a %s may answer", kind)
		}
	}
}

func TestAReleaseAndAnAdmissionOutliveARestart(t *testing.T) {
	inRig(t, func(r *rig) {
		r.admitted("knob")
		for _, seconds := range []int{600, 60} {
			released, err := r.Release(r.t.Context(), access.Owner, "knob", seconds)
			if r.must(err); r.holds("knob") || time.Until(released.Link.RetryAt).Round(time.Second).Seconds() != float64(seconds) {
				r.t.Errorf("released for %d s, it is %+v", seconds, released.Link)
			}
		}
		r.refused(failure(r.Test(r.t.Context(), "knob")), deck.Conflict, "released")
		r.restart(device.Options{})
		time.Sleep(59 * time.Second)
		r.want("knob", deck.LinkReleased, "")
		time.Sleep(2 * time.Second)
		if r.want("knob", deck.LinkUp, ""); r.link("knob").Device().Scope != deck.ScopeAnswer {
			r.t.Error("it has lost its scope")
		}
		r.must(failure(r.Release(r.t.Context(), access.Owner, "knob", 60)))
		r.must(failure(r.Release(r.t.Context(), access.Owner, "knob", 0)))
		r.want("knob", deck.LinkUp, "")
		r.must(failure(r.Set(r.t.Context(), access.Owner, "knob", "moved", deck.HardwareSettings{})))
		if r.holds("knob") || !r.holds("moved") {
			r.t.Error("it has not moved to its new address")
		}
	})
}

func TestLocalAndLoopbackKeepLinksOff(t *testing.T) {
	inRig(t, func(r *rig) {
		r.add("usb", nil)
		r.add("wifi:far", nil)
		r.restart(device.Options{Loopback: true})
		r.want("usb", deck.LinkUp, "")
		r.want("wifi:far", deck.LinkOff, "--loopback")
		r.must(failure(r.Set(r.t.Context(), access.Owner, "usb", "wifi:other", deck.HardwareSettings{})))
		r.want("usb", deck.LinkOff, "--loopback")
		r.restart(device.Options{Local: true})
		r.add("new", nil)
		r.want("new", deck.LinkOff, "--local")
		r.refused(failure(r.Scan(r.t.Context(), deck.SerialDevice)), deck.Conflict, "--local")
		r.refused(failure(r.Test(r.t.Context(), "new")), deck.Conflict, "--local")
		r.locked(func() {
			if len(r.opened["wifi:far"]) != 1 || len(r.opened["wifi:other"])+len(r.opened["new"]) != 0 {
				r.t.Errorf("it opened %v", r.opened)
			}
		})
	})
}

func TestOnlyTheAdmittedBoardAnswers(t *testing.T) {
	inRig(t, func(r *rig) {
		ctx, deny := r.t.Context(), r.ask(deck.Request{ID: "r1", Summary: "ls"}).Press("2", false)
		setScope := func(name string, scope deck.Scope) error {
			return failure(r.Gate.SetScope(ctx, access.Owner, name, scope))
		}
		r.add("silent", func(ctx context.Context, _ *device.Link) error { <-ctx.Done(); return nil })
		r.refused(failure(r.Admit(ctx, access.Owner, "silent", "", "")), deck.Conflict, "no board has greeted")
		r.refused(setScope("silent", deck.ScopeAnswer), deck.Conflict, "devices admit")
		r.refused(r.add("new", nil).Press(ctx, deny), deck.Forbidden, "only views")

		link := r.admitted("knob")
		for _, scope := range []deck.Scope{deck.ScopeAdmin, deck.ScopeIngest, deck.ScopeRelay, "root"} {
			r.refused(setScope("knob", scope), deck.Invalid, "view, answer or act")
			r.refused(failure(r.Admit(ctx, access.Owner, "knob", "", scope)), deck.Invalid, "view, answer or act")
			r.refused(failure(r.Admit(ctx, access.Owner, "knob", "its predecessor", "")), deck.Conflict, "another board")
		}
		link.Waiting(nil)
		r.refused(link.Press(ctx, deny), deck.Forbidden, "not greeted")
		for _, other := range []string{"another", ""} {
			r.must(link.Up(ctx, deck.Peer{Identity: other, Input: true}))
			r.refused(setScope("knob", deck.ScopeAct), deck.Conflict, "devices admit")
			if r.refused(link.Press(ctx, deny), deck.Forbidden, "only views"); r.Board.Watched() {
				r.t.Error("a board that cannot answer counts as somebody looking")
			}
		}
		r.must(link.Up(ctx, deck.Peer{Identity: "board-knob"}))
		if r.must(link.Press(ctx, deny)); len(r.answers) != 1 || link.Health().Note != "" {
			r.t.Errorf("the answers are %v, and the note %q", r.answers, link.Health().Note)
		}
		ended, cancel := context.WithCancel(ctx)
		cancel()
		if link.Up(ended, deck.Peer{Identity: "unstored"}) == nil {
			r.t.Error("a greeting that was not stored has passed")
		}
		r.refused(link.Press(ctx, deny), deck.Forbidden, "only views")
	})
}

func TestAPressIsJudgedByTheRequestAsItIsNow(t *testing.T) {
	inRig(t, func(r *rig) {
		link := r.admitted("knob")
		press := func(ask *scene.Ask, key string, whole bool) error {
			return link.Press(r.t.Context(), ask.Press(key, whole))
		}
		gone, drawn, sample := r.ask(deck.Request{ID: "r0", Summary: "ls"}), r.ask(deck.Request{ID: "r1", Summary: "ls"}), scene.Sample().Asks[0]
		time.Sleep(time.Second)
		r.refused(press(gone, "1", true), deck.Conflict, "no longer open")
		r.refused(press(drawn, "1", false), deck.Forbidden, "does not fit")
		r.Board.Changed(deck.DevicesTopic, "")
		synctest.Wait() // The shared scene now rests, and misses what follows.
		r.ask(deck.Request{ID: "r1", Summary: "ls; make"})
		r.refused(press(drawn, "1", true), deck.Conflict, "has changed")
		flagged := r.ask(deck.Request{ID: "r1", Summary: "ls", Danger: true})
		r.refused(press(drawn, "1", true), deck.Conflict, "has changed")
		r.refused(press(flagged, "1", true), deck.Forbidden, "dangerous")
		r.must(press(flagged, "2", false))

		r.must(failure(r.Test(r.t.Context(), "knob")))
		if r.must(press(sample, "1", true)); !strings.Contains(link.Health().Note, "Allow was pressed") {
			r.t.Errorf("the note is %q", link.Health().Note)
		}
		time.Sleep(7 * time.Second)
		if r.refused(press(sample, "1", true), deck.Conflict, "no longer open"); link.Scene().Sample || !slices.Equal(r.answers, []string{"r1 deny"}) {
			r.t.Errorf("the answers are %v", r.answers)
		}
	})
}

func TestAPathFromTCPMustBeOneThatTheScanLists(t *testing.T) {
	inRig(t, func(r *rig) {
		for _, address := range []string{"", "/dev/listed", "wifi:knob", "usb:2341:0043"} {
			r.must(r.CheckRemote(r.t.Context(), deck.SerialDevice, address))
		}
		for _, address := range []string{"/tmp/file", " /tmp/file", "file", "../file", "/dev/listed/../x", "/tmp/a:b", "./a:b", `C:\file`, `\\.\COM9`} {
			r.refused(r.CheckRemote(r.t.Context(), deck.SerialDevice, address), deck.Forbidden, "scan lists")
		}
	})
}

func TestCheckingAnAddressScansNoNetworkOrRadio(t *testing.T) {
	inRig(t, func(r *rig) {
		for kind := range r.Drivers {
			for _, address := range []string{"http://panel/post", "panel/24", `a\b`} {
				if kind != deck.SerialDevice {
					r.must(r.CheckRemote(r.t.Context(), kind, address))
				}
			}
		}
		if r.scans != 0 || len(r.Drivers) < 2 {
			r.t.Errorf("%d scans among %d kinds", r.scans, len(r.Drivers))
		}
	})
}

func TestACallThatComesBeforeTheStartWaitsForIt(t *testing.T) {
	inRig(t, func(r *rig) {
		r.admitted("knob")
		r.stop()
		late := device.New(r.Options)
		ctx, stop := context.WithCancel(r.t.Context())
		defer stop()
		time.AfterFunc(time.Second, func() { _ = late.Serve(ctx) })
		go func() {
			if _, _, err := late.Port("knob"); err != nil {
				r.t.Error(err)
			}
		}()
		if listed := late.List(); listed[0].Link == nil {
			r.t.Errorf("%+v has no link", listed[0])
		}
		synctest.Wait()
	})
}
