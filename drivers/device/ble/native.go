//go:build windows || (darwin && cgo && bluetooth)

package ble

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tinygo.org/x/bluetooth"
)

var (
	errAbsent error

	enabling, listening sync.Mutex
	enabled             bool
	watchers            sync.Map // of an address to the func() that hears of its loss
)

// enable is tried until it succeeds, since Bluetooth may be switched on later.
func enable() error {
	enabling.Lock()
	defer enabling.Unlock()
	if enabled {
		return nil
	}
	bluetooth.DefaultAdapter.SetConnectHandler(func(device bluetooth.Device, connected bool) {
		if tell, watched := watchers.Load(device.Address.String()); watched && !connected {
			tell.(func())()
		}
	})
	if err := bluetooth.DefaultAdapter.Enable(); err != nil {
		return fmt.Errorf("switch Bluetooth on: %w", err)
	}
	enabled = true
	return nil
}

// within stops waiting when ctx ends, since the library takes no context. late undoes work that succeeds after that.
func within(ctx context.Context, work func() error, late func()) error {
	done := make(chan error)
	go func() {
		err := work()
		select {
		case done <- err:
		case <-ctx.Done():
			if err == nil {
				late()
			}
		}
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func listen(ctx context.Context) ([]Advert, error) {
	var mu sync.Mutex
	heard := map[string]Advert{}
	err := within(ctx, func() error {
		listening.Lock()
		defer listening.Unlock()
		if err := enable(); err != nil {
			return err
		}
		defer time.AfterFunc(scanTime, func() { _ = bluetooth.DefaultAdapter.StopScan() }).Stop()
		return bluetooth.DefaultAdapter.Scan(func(_ *bluetooth.Adapter, result bluetooth.ScanResult) {
			mu.Lock()
			defer mu.Unlock()
			advert := heard[result.Address.String()]
			if advert.Address = result.Address.String(); result.LocalName() != "" {
				advert.Name = result.LocalName()
			}
			for _, service := range result.ServiceUUIDs() {
				if !slices.Contains(advert.Services, service.String()) {
					advert.Services = append(advert.Services, service.String())
				}
			}
			heard[advert.Address] = advert
		})
	}, func() {})
	mu.Lock()
	defer mu.Unlock()
	return slices.Collect(maps.Values(heard)), err
}

func dial(ctx context.Context, address, characteristic string) (*Conn, error) {
	conn := new(Conn)
	if err := within(ctx, func() error { return conn.connect(address, characteristic) }, func() { conn.hangUp() }); err != nil {
		return nil, err
	}
	return conn, nil
}

func (c *Conn) connect(address, characteristic string) error {
	if err := enable(); err != nil {
		return err
	}
	var gone atomic.Bool
	lost := make(chan error, 1)
	watchers.Store(address, func() {
		if !gone.Swap(true) {
			lost <- errLost
		}
	})
	var peer bluetooth.Address
	peer.Set(address)
	device, err := bluetooth.DefaultAdapter.Connect(peer, bluetooth.ConnectionParams{})
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	if device.Address != peer { // macOS gives no error for one that refused.
		return errLost
	}
	c.lost, c.hangUp = lost, func() {
		if !gone.Swap(true) { // On Windows the library has already freed a lost device.
			_ = device.Disconnect()
		}
	}
	target, err := find(device, characteristic)
	if err != nil {
		time.Sleep(flushTime) // A loss that caused this is told first.
		c.hangUp()
		return err
	}
	mtu, _ := target.GetMTU() // Zero gives the least.
	c.Payload = max(int(mtu)-header, leastPayload)
	c.write = func(ctx context.Context, piece []byte) error {
		if gone.Load() {
			return errLost
		}
		return within(ctx, func() error { _, err := target.WriteWithoutResponse(piece); return err }, func() {})
	}
	return nil
}

func find(device bluetooth.Device, characteristic string) (none bluetooth.DeviceCharacteristic, _ error) {
	services, err := device.DiscoverServices(nil)
	if err != nil {
		return none, fmt.Errorf("list its services: %w", err)
	}
	for _, service := range services {
		all, _ := service.DiscoverCharacteristics(nil) // The system keeps some services to itself.
		for _, candidate := range all {
			if candidate.UUID().String() == characteristic {
				return candidate, nil
			}
		}
	}
	return none, fmt.Errorf("it is another kind of device, or a revision without a screen over BLE: it lacks %s", characteristic)
}
