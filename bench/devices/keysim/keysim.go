// Package keysim stands in for the Stream Deck app and Ulanzi Studio: it takes a plugin's messages, and shows its keys.
package keysim

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"golang.org/x/image/draw"
)

type object = map[string]any

// Key is a placed action.
type Key struct {
	Action      string
	Column, Row int
	Dial        bool

	id      string
	picture image.Image
	alerts  int
}

// vendor is one app's protocol. Its methods run under the App's lock.
type vendor interface {
	take(a *App, message []byte) error
	place(*Key) []object
	remove(*Key) []object
	down(*Key) []object
	up(*Key) []object
}

// App is a vendor's app with one device.
type App struct {
	vendor vendor
	server *httptest.Server

	mu         sync.Mutex
	plugin     *websocket.Conn
	registered bool
	keys       map[string]*Key
	made       int
	pictures   int
	faults     []error
}

func start(v vendor) *App {
	a := &App{vendor: v, keys: map[string]*Key{}}
	a.server = httptest.NewServer(http.HandlerFunc(a.serve))
	return a
}

func (a *App) serve(w http.ResponseWriter, r *http.Request) {
	plugin, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = plugin.CloseNow() }()
	plugin.SetReadLimit(1 << 20)
	a.locked(func() { a.plugin = plugin })
	defer a.locked(func() { a.registered = false })
	for {
		_, message, err := plugin.Read(context.Background())
		if err != nil {
			return
		}
		a.locked(func() { a.faults = append(a.faults, a.vendor.take(a, message)) })
	}
}

func (a *App) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

// Port is where the plugin must call.
func (a *App) Port() string { return strconv.Itoa(a.server.Listener.Addr().(*net.TCPAddr).Port) }

// Close quits the app, and returns all that the plugin did against the protocol.
func (a *App) Close() (err error) {
	a.locked(func() {
		if err = errors.Join(a.faults...); a.plugin != nil {
			_ = a.plugin.CloseNow()
		}
	})
	a.server.Close()
	return err
}

// Registered reports whether a plugin is there.
func (a *App) Registered() (is bool) {
	a.locked(func() { is = a.registered })
	return is
}

func (a *App) send(messages ...object) {
	for _, message := range messages {
		_ = wsjson.Write(context.Background(), a.plugin, message) // The test misses its effect.
	}
}

// Place puts an action on the device.
func (a *App) Place(key Key) *Key {
	a.locked(func() {
		a.made++
		key.id = fmt.Sprintf("%032X", a.made)
		a.keys[key.id] = &key
		a.send(a.vendor.place(&key)...)
	})
	return &key
}

// Remove takes it off.
func (a *App) Remove(key *Key) {
	a.locked(func() {
		delete(a.keys, key.id)
		a.send(a.vendor.remove(key)...)
	})
}

// Down holds a key down.
func (a *App) Down(key *Key) { a.locked(func() { a.send(a.vendor.down(key)...) }) }

// Up lets it go.
func (a *App) Up(key *Key) { a.locked(func() { a.send(a.vendor.up(key)...) }) }

// Press does both.
func (a *App) Press(key *Key) {
	a.Down(key)
	a.Up(key)
}

// Alerts counts the warnings that a key has flashed.
func (a *App) Alerts(key *Key) (count int) {
	a.locked(func() { count = key.alerts })
	return count
}

// Pictures counts those received.
func (a *App) Pictures() (count int) {
	a.locked(func() { count = a.pictures })
	return count
}

// show ignores a key that has gone, as the apps do.
func (a *App) show(id, url string, dial bool) error {
	encoded, isPNG := strings.CutPrefix(url, "data:image/png;base64,")
	file, err := base64.StdEncoding.DecodeString(encoded)
	if !isPNG || err != nil {
		return fmt.Errorf("%.40q is no data URL of a PNG", url)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	key := a.keys[id]
	if err != nil || key == nil {
		return err
	}
	if size := picture.Bounds().Size(); key.Dial != dial || dial && size != image.Pt(200, 100) || !dial && size.X != size.Y {
		return fmt.Errorf("a picture of %v does not suit %+v", size, key)
	}
	key.picture = picture
	a.pictures++
	return nil
}

func (a *App) alert(id string) {
	if key := a.keys[id]; key != nil {
		key.alerts++
	}
}

// Render draws the device, with keys of a side in pixels.
func (a *App) Render(side int) image.Image {
	a.mu.Lock()
	defer a.mu.Unlock()
	gap, pitch, rows := side/6, side+side/6, 0
	for _, key := range a.keys {
		if key.Dial {
			pitch = 200
		} else {
			rows = max(rows, key.Row+1)
		}
	}
	places, all := map[*Key]image.Rectangle{}, image.Rect(0, 0, 1, 1)
	for _, key := range a.keys {
		place := image.Rect(0, 0, side, side).Add(image.Pt(key.Column*pitch+(pitch-side+gap)/2, gap+key.Row*(side+gap)))
		if key.Dial {
			place = image.Rect(0, 0, 200, 100).Add(image.Pt(gap/2+key.Column*pitch, gap+rows*(side+gap)))
		}
		places[key], all = place, all.Union(place)
	}
	device := image.NewRGBA(image.Rect(0, 0, all.Max.X+gap, all.Max.Y+gap))
	draw.Draw(device, device.Rect, image.NewUniform(color.Gray{0x40}), image.Point{}, draw.Src)
	for key, place := range places {
		if key.picture != nil {
			draw.ApproxBiLinear.Scale(device, place, key.picture, key.picture.Bounds(), draw.Src, nil)
		}
	}
	return device
}
