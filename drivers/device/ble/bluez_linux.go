package ble

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"deckd/actors/deck"
)

// This speaks D-Bus itself: on Linux, tinygo's library has no deadline on any call, and shares one bus connection for good.
const (
	bluez              = "org.bluez"
	adapterType        = bluez + ".Adapter1"
	deviceType         = bluez + ".Device1"
	characteristicType = bluez + ".GattCharacteristic1"

	lookEvery = 250 * time.Millisecond
	// BlueZ takes two seconds to disconnect, and finishes whether or not anyone waits.
	hangUpTime = 500 * time.Millisecond
)

var errAbsent error

type (
	properties = map[string]dbus.Variant
	objects    map[dbus.ObjectPath]map[string]properties
)

// property is zero if it is absent or of another type.
func property[T any](p properties, name string) T {
	value, _ := p[name].Value().(T)
	return value
}

// find returns the first object of a type that lies under a path and passes a test.
func (o objects) find(under dbus.ObjectPath, kind string, test func(properties) bool) dbus.ObjectPath {
	for _, path := range slices.Sorted(maps.Keys(o)) {
		if p, is := o[path][kind]; is && strings.HasPrefix(string(path), string(under)+"/") && test(p) {
			return path
		}
	}
	return ""
}

// bus is a connection of one link or scan. Closing it also ends its discovery.
type bus struct {
	conn    *dbus.Conn
	close   func()
	adapter dbus.ObjectPath
}

func open(ctx context.Context) (*bus, error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	conn, err := dbus.ConnectSystemBus(dbus.WithContext(life))
	if err != nil {
		end()
		return nil, fmt.Errorf("reach BlueZ over the system's D-Bus: %w", err)
	}
	b := &bus{conn: conn, close: end}
	all, err := b.objects(ctx)
	if err != nil {
		end()
		return nil, fmt.Errorf("BlueZ does not answer; is the bluetooth service running? (%w)", err)
	}
	if b.adapter = all.find("", adapterType, func(p properties) bool { return property[bool](p, "Powered") }); b.adapter == "" {
		end()
		return nil, errors.New("no Bluetooth adapter is switched on")
	}
	return b, nil
}

func (b *bus) call(ctx context.Context, path dbus.ObjectPath, method string, args ...any) *dbus.Call {
	return b.conn.Object(bluez, path).CallWithContext(ctx, method, dbus.FlagNoAutoStart, args...)
}

func (b *bus) objects(ctx context.Context) (all objects, err error) {
	err = b.call(ctx, "/", "org.freedesktop.DBus.ObjectManager.GetManagedObjects").Store(&all)
	return all, err
}

// await looks at BlueZ's objects until they satisfy a condition.
func (b *bus) await(ctx context.Context, condition func(objects) bool) (objects, error) {
	for {
		all, err := b.objects(ctx)
		if err != nil || condition(all) {
			return all, err
		}
		if !deck.Sleep(ctx, lookEvery) {
			return nil, ctx.Err()
		}
	}
}

// discover listens until the objects satisfy a condition, or for scanTime.
func (b *bus) discover(ctx context.Context, filter map[string]any, enough func(objects) bool) (objects, error) {
	filter["Transport"] = "le"
	err := b.call(ctx, b.adapter, adapterType+".SetDiscoveryFilter", filter).Err
	if err == nil {
		err = b.call(ctx, b.adapter, adapterType+".StartDiscovery").Err
	}
	if err != nil {
		return nil, fmt.Errorf("start to listen: %w", err)
	}
	defer b.call(ctx, b.adapter, adapterType+".StopDiscovery")
	until := time.Now().Add(scanTime)
	return b.await(ctx, func(all objects) bool { return enough(all) || time.Now().After(until) })
}

func listen(ctx context.Context) (adverts []Advert, err error) {
	b, err := open(ctx)
	if err != nil {
		return nil, err
	}
	defer b.close()
	all, err := b.discover(ctx, map[string]any{}, func(objects) bool { return false })
	for _, object := range all {
		if p, is := object[deviceType]; is {
			adverts = append(adverts, Advert{property[string](p, "Address"), property[string](p, "Name"), property[[]string](p, "UUIDs")})
		}
	}
	return adverts, err
}

// locate listens for an address if need be: BlueZ forgets an unpaired device, and connects only to one that it knows.
func (b *bus) locate(ctx context.Context, address string) (path dbus.ObjectPath, err error) {
	known := func(all objects) bool {
		path = all.find(b.adapter, deviceType, func(p properties) bool { return property[string](p, "Address") == address })
		return path != ""
	}
	all, err := b.objects(ctx)
	if err == nil && !known(all) {
		_, err = b.discover(ctx, map[string]any{"Pattern": address}, known)
	}
	if err == nil && path == "" {
		err = errors.New("it is off, out of range, or connected to a phone")
	}
	return path, err
}

func dial(ctx context.Context, address, characteristic string) (_ *Conn, err error) {
	b, err := open(ctx)
	if err != nil {
		return nil, err
	}
	device, err := b.locate(ctx, address)
	if err != nil {
		b.close()
		return nil, err
	}
	conn := &Conn{hangUp: func() { // It also calls off a Connect that is under way.
		ctx, cancel := context.WithTimeout(context.Background(), hangUpTime)
		defer cancel()
		b.call(ctx, device, deviceType+".Disconnect")
		b.close()
	}}
	defer func() {
		if err != nil {
			conn.hangUp()
		}
	}()
	if conn.lost, err = b.watch(ctx, device); err != nil {
		return nil, err
	}
	var refusal dbus.Error
	if err := b.call(ctx, device, deviceType+".Connect").Err; err != nil && (!errors.As(err, &refusal) || refusal.Name != bluez+".Error.AlreadyConnected") {
		return nil, fmt.Errorf("connect, which fails while a phone is connected to it: %w", err)
	}
	all, err := b.await(ctx, func(all objects) bool {
		p := all[device][deviceType]
		return property[bool](p, "ServicesResolved") || !property[bool](p, "Connected")
	})
	if err != nil {
		return nil, err
	}
	if !property[bool](all[device][deviceType], "Connected") {
		return nil, errLost
	}
	target := all.find(device, characteristicType, func(p properties) bool { return property[string](p, "UUID") == characteristic })
	if target == "" {
		return nil, fmt.Errorf("it is another kind of device, or a revision without a screen over BLE: it lacks %s", characteristic)
	}
	conn.Payload = max(int(property[uint16](all[target][characteristicType], "MTU"))-header, leastPayload)
	conn.write = func(ctx context.Context, piece []byte) error {
		return b.call(ctx, target, characteristicType+".WriteValue", piece, map[string]any{"type": "command"}).Err
	}
	return conn, nil
}

// watch reports that a device has disconnected, or that BlueZ or the bus has gone.
func (b *bus) watch(ctx context.Context, device dbus.ObjectPath) (<-chan error, error) {
	signals, lost := make(chan *dbus.Signal, 16), make(chan error, 1)
	b.conn.Signal(signals)
	for _, match := range [][]dbus.MatchOption{
		{dbus.WithMatchSender(bluez), dbus.WithMatchObjectPath(device), dbus.WithMatchMember("PropertiesChanged"), dbus.WithMatchArg(0, deviceType)},
		{dbus.WithMatchSender("org.freedesktop.DBus"), dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, bluez)},
	} {
		if err := b.conn.AddMatchSignalContext(ctx, match...); err != nil {
			return nil, fmt.Errorf("follow BlueZ: %w", err)
		}
	}
	go func() {
		for signal := range signals {
			if strings.HasSuffix(signal.Name, ".NameOwnerChanged") {
				break
			}
			if signal.Path != device || len(signal.Body) < 2 {
				continue
			}
			if changed, _ := signal.Body[1].(map[string]dbus.Variant); changed["Connected"].Value() == false {
				lost <- errLost
				return
			}
		}
		lost <- errors.New("BlueZ has stopped")
	}()
	return lost, nil
}
