package device

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/time/rate"

	"deckd/actors/access"
	"deckd/actors/board"
	"deckd/actors/deck"
)

const (
	// closePatience keeps a hung driver from holding up deckd's end.
	closePatience = 2 * time.Second
	// startPatience is how long a call waits for Serve, which starts beside the API.
	startPatience = 2 * time.Second
)

// Options wire the devices.
type Options struct {
	Drivers map[deck.DeviceKind]Driver
	Gate    *access.Gate
	Board   *board.Board
	Hands   func(access.Grant) Hands
	Usage   func(context.Context) (Usage, error)
	System  *actor.ActorSystem
	Log     *slog.Logger
	// Local forbids every link, and Loopback those that leave the machine.
	Local, Loopback bool
}

// Devices has an actor for each piece of hardware that the gate knows.
type Devices struct {
	Options
	stage stage
	news  news
	stale chan struct{}
	// starting ends once the stored devices have their actors.
	starting context.Context
	started  context.CancelFunc
	adding   sync.Mutex
	places   sync.Map // of a place to the channel that its link closes on leaving

	mu       sync.Mutex
	life     context.Context // nil unless Serve runs
	links    *sync.WaitGroup // of that run
	units    map[string]*unit
	unfollow context.CancelFunc // nil while there is no device
}

// New opens nothing.
func New(options Options) *Devices {
	d := &Devices{Options: options, stage: stage{board: options.Board}, stale: make(chan struct{}, 1), units: map[string]*unit{}}
	d.starting, d.started = context.WithCancel(context.Background())
	d.news.send = func() { d.Board.Changed(deck.DevicesTopic, "") }
	d.Gate.OnChange(func() {
		select {
		case d.stale <- struct{}{}:
		default:
		}
	})
	return d
}

// Serve keeps the actors until ctx ends, and returns once their links have closed.
func (d *Devices) Serve(ctx context.Context) error {
	links := new(sync.WaitGroup)
	d.mu.Lock()
	d.life, d.links = ctx, links
	d.mu.Unlock()
	for ctx.Err() == nil {
		d.reconcile()
		d.started()
		select {
		case <-d.stale:
		case <-ctx.Done():
		}
	}
	d.mu.Lock()
	d.life = nil
	d.mu.Unlock()
	d.reconcile()
	closed := make(chan struct{})
	go func() {
		links.Wait()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(closePatience):
		d.Log.Warn("left a device's link behind, which did not close")
	}
	return nil
}

// start runs a link, unless Serve is past waiting for it.
func (d *Devices) start(link func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.life != nil {
		d.links.Go(link)
	}
}

type place struct {
	kind    deck.DeviceKind
	address string
}

// occupy waits until the link of a revoked or moved device has left a place. A panel's last act is to go black.
func (d *Devices) occupy(ctx context.Context, at place) (leave func(), err error) {
	if _, shared := d.Drivers[at.kind].(Fetcher); shared {
		return func() {}, nil
	}
	for left := make(chan struct{}); ; {
		other, taken := d.places.LoadOrStore(at, left)
		if !taken {
			return func() { d.places.Delete(at); close(left) }, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// reconcile gives each stored device an actor, and ends those of revoked ones.
func (d *Devices) reconcile() {
	d.mu.Lock()
	defer d.mu.Unlock()
	had, kept := len(d.units), map[string]*unit{}
	for _, device := range d.Gate.Devices() {
		if d.life == nil || d.Drivers[device.Kind] == nil {
			continue
		}
		if kept[device.ID] = d.units[device.ID]; kept[device.ID] == nil {
			kept[device.ID] = d.spawn(device)
		}
		d.System.Root.Send(kept[device.ID].pid, review{})
	}
	for id, u := range d.units {
		if kept[id] == nil {
			u.end()
			d.System.Root.Stop(u.pid)
		}
	}
	switch d.units = kept; {
	case len(kept) > 0 && d.unfollow == nil:
		ctx, cancel := context.WithCancel(d.life)
		d.unfollow = cancel
		d.stage.forget()
		d.links.Go(func() { d.stage.follow(ctx, d.stir) })
	case len(kept) == 0 && d.unfollow != nil:
		d.unfollow()
		d.unfollow = nil
	}
	if had+len(kept) > 0 {
		d.news.tell()
	}
}

func (d *Devices) spawn(device deck.Device) *unit {
	u := &unit{Link: &Link{
		id: device.ID, home: d, changed: make(chan struct{}, 1), watcher: d.Board.Watcher(),
		presses: rate.NewLimiter(pressesPerSecond, pressBurst), saves: rate.NewLimiter(savesPerSecond, saveBurst),
		health: deck.LinkHealth{State: deck.LinkWaiting, Since: time.Now().UTC()},
	}}
	u.life, u.end = context.WithCancel(d.life)
	u.open(d.Drivers[device.Kind])
	u.pid = d.System.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return u }))
	return u
}

func (d *Devices) stir() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, u := range d.units {
		u.stir()
	}
}

func (d *Devices) unit(id string) *unit {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.units[id]
}

func (d *Devices) find(name string) (*unit, error) {
	deck.Sleep(d.starting, startPatience)
	device, err := d.Gate.Find(name)
	if err != nil {
		return nil, err
	}
	if u := d.unit(device.ID); u != nil {
		return u, nil
	}
	if device.Hardware != nil {
		return nil, deck.Errorf(deck.Unavailable, "deckd is starting or stopping")
	}
	return nil, deck.Errorf(deck.Invalid, "%s is a %s, which deckd does not drive", device.Name, device.Kind)
}

// Port finds a device by its id or name, for what only its kind can do.
func (d *Devices) Port(name string) (Port, *Link, error) {
	u, err := d.find(name)
	if err != nil {
		return nil, nil, err
	}
	return u.port, u.Link, nil
}

// List is the gate's list, with the health of each link.
func (d *Devices) List() []deck.Device {
	deck.Sleep(d.starting, startPatience)
	devices := d.Gate.Devices()
	for i, device := range devices {
		if u := d.unit(device.ID); u != nil {
			if described := u.describe(); described.Kind != "" { // Else it has just been revoked.
				devices[i] = described
			}
		}
	}
	return devices
}

func (l *Link) describe() deck.Device {
	device := l.Device()
	device.Link = new(l.Health())
	device.Connected = device.Link.State == deck.LinkUp
	return device
}

// Actors is for the supervision tree.
func (d *Devices) Actors() (nodes []deck.Node) {
	for _, device := range slices.DeleteFunc(d.List(), func(device deck.Device) bool { return device.Link == nil }) {
		link := deck.Node{Name: string(device.Kind), Kind: "service", State: string(device.Link.State), Restarts: device.Link.Drops, LastError: device.Link.Error}
		nodes = append(nodes, deck.Node{Name: device.Name, Kind: "actor", State: "running", Children: []deck.Node{link}})
	}
	return nodes
}

// forbids says why a flag keeps deckd from an address, if one does.
func (d *Devices) forbids(kind deck.DeviceKind, address string) error {
	if d.Local {
		return deck.Errorf(deck.Conflict, "deckd runs with --local, so no device driver runs")
	}
	if networked, can := d.Drivers[kind].(Networked); can && d.Loopback && networked.LeavesMachine(address) {
		return deck.Errorf(deck.Conflict, "deckd runs with --loopback, so it uses no network or radio")
	}
	return nil
}
