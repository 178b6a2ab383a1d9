package device_test

import (
	"context"
	"errors"
	"flag"
	"image"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/access"
	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/scene"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// rig is the devices with a gate, a board and one fake driver, in synctest's time.
type rig struct {
	*device.Devices
	device.Hands
	t    *testing.T
	stop func()

	mu      sync.Mutex
	stored  map[string]deck.Device
	writes  int
	scans   int
	scripts map[string]func(context.Context, *device.Link) error // by address; others are sound boards
	opened  map[string][]time.Time
	held    map[string]bool
	shown   map[string]*scene.Scene
	answers []string
}

func inRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{
			t: t, stored: map[string]deck.Device{}, scripts: map[string]func(context.Context, *device.Link) error{},
			opened: map[string][]time.Time{}, held: map[string]bool{}, shown: map[string]*scene.Scene{},
		}
		r.start(device.Options{})
		defer func() { r.stop(); time.Sleep(time.Minute) }()
		test(r)
	})
}

func (r *rig) start(options device.Options) {
	gate, err := access.Open(r.t.Context(), store{rig: r})
	r.must(err)
	options.Gate, options.Board, options.Log = gate, board.New(), slog.New(slog.DiscardHandler)
	options.System = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return options.Log }))
	options.Drivers = map[deck.DeviceKind]device.Driver{deck.SerialDevice: driver{r}, deck.PixooDevice: driver{r}}
	options.Hands = func(access.Grant) device.Hands { return r }
	r.Devices = device.New(options)
	ctx, cancel := context.WithCancel(r.t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { _ = r.Serve(ctx) })
	r.stop = func() { cancel(); serving.Wait() }
	synctest.Wait()
}

func (r *rig) restart(options device.Options) { r.stop(); r.start(options) }

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) refused(err error, code deck.Code, why string) {
	r.t.Helper()
	if err == nil || deck.CodeOf(err) != code || !strings.Contains(err.Error(), why) {
		r.t.Errorf("want %s with %q, got %v", code, why, err)
	}
}

func failure[T any](_ T, err error) error { return err }

// add names a device after its address.
func (r *rig) add(address string, script func(context.Context, *device.Link) error) *device.Link {
	r.t.Helper()
	r.locked(func() { r.scripts[address] = script })
	r.must(failure(r.Add(r.t.Context(), access.Owner, deck.Device{Name: address, Kind: deck.SerialDevice, Hardware: &deck.Hardware{Address: address}})))
	synctest.Wait()
	return r.link(address)
}

func (r *rig) admitted(address string) *device.Link {
	link := r.add(address, nil)
	r.must(failure(r.Admit(r.t.Context(), access.Owner, address, "", "")))
	synctest.Wait()
	return link
}

func (r *rig) link(name string) *device.Link {
	_, link, err := r.Port(name)
	r.must(err)
	return link
}

func (r *rig) locked(do func()) { r.mu.Lock(); defer r.mu.Unlock(); do() }

func (r *rig) want(name string, state deck.LinkState, why string) {
	r.t.Helper()
	synctest.Wait()
	if health := r.link(name).Health(); health.State != state || !strings.Contains(health.Error, why) {
		r.t.Errorf("%s is %s (%s), want %s (%s)", name, health.State, health.Error, state, why)
	}
}

func (r *rig) holds(address string) (held bool) {
	synctest.Wait()
	r.locked(func() { held = r.held[address] })
	return held
}

func (r *rig) ask(request deck.Request) *scene.Ask {
	request.Session, request.Kind, request.Status, request.Command = "s", deck.PermissionRequest, deck.Open, request.Summary
	r.Board.Update(&deck.SessionDetail{Session: deck.Session{ID: "s", State: deck.Waiting}, OpenRequests: []deck.Request{request}}, []deck.Request{request})
	return scene.Of(nil, []deck.Request{request}).Asks[0]
}

func (r *rig) Answer(_ context.Context, request string, answer deck.Answer) error {
	r.locked(func() { r.answers = append(r.answers, request+" "+string(answer.Decision)) })
	return nil
}

type store struct {
	access.Store
	rig *rig
}

func (store) Password(context.Context) (access.Password, error) { return access.Password{}, nil }

func (s store) Devices(context.Context) (devices map[string]deck.Device, _ error) {
	s.rig.locked(func() { devices = maps.Clone(s.rig.stored) })
	return devices, nil
}

func (s store) ChangeDevices(_ context.Context, put map[string]deck.Device, remove []string) error {
	s.rig.locked(func() {
		s.rig.writes++
		maps.Copy(s.rig.stored, put)
		for _, id := range remove {
			maps.DeleteFunc(s.rig.stored, func(_ string, d deck.Device) bool { return d.ID == id })
		}
	})
	return nil
}

type driver struct{ *rig }

func (driver) Check(hardware deck.Hardware) (string, error) { return hardware.Address, nil }
func (driver) LeavesMachine(address string) bool            { return strings.HasPrefix(address, "wifi:") }

func (d driver) Scan(context.Context) ([]deck.FoundDevice, error) {
	d.locked(func() { d.scans++ })
	return []deck.FoundDevice{{Address: "/dev/listed"}}, nil
}

func (d driver) Open(link *device.Link) device.Port {
	if link.Device().Name == "unopenable" {
		panic("in Open")
	}
	return port{d.rig, link}
}

type port struct {
	r    *rig
	link *device.Link
}

func (port) Preview(context.Context) (image.Image, error) { return nil, errors.ErrUnsupported }

func (p port) Serve(ctx context.Context) error {
	r, address := p.r, p.link.Device().Hardware.Address
	var script func(context.Context, *device.Link) error
	r.locked(func() {
		if r.held[address] {
			r.t.Errorf("%s is opened twice at once", address)
		}
		script, r.held[address], r.opened[address] = r.scripts[address], true, append(r.opened[address], time.Now())
	})
	defer r.locked(func() { r.held[address] = false })
	if script != nil {
		return script(ctx, p.link)
	}
	err := p.link.Up(ctx, deck.Peer{Identity: "board-" + address, Input: true})
	for err == nil {
		shown := p.link.Scene()
		r.locked(func() { r.shown[address] = shown })
		p.link.Shown(shown, 1)
		select {
		case <-p.link.Changed():
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}
