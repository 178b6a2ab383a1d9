//go:build !darwin || cgo

package main

import (
	"encoding/binary"
	"runtime"
	"slices"
	"strings"

	"fyne.io/systray"

	"deckd/api/decktray/tray"
)

// desktop is what the tray now shows.
type desktop struct {
	look    tray.Look
	tooltip string
	menu    []entry
}

type entry struct {
	key, label string
	item       *systray.MenuItem
	children   []entry
}

func (d *desktop) show(view tray.View) {
	if view.Look != d.look {
		systray.SetIcon(iconFile(view.Look.PNG()))
	}
	if view.Tooltip != d.tooltip {
		systray.SetTooltip(view.Tooltip)
	}
	d.look, d.tooltip, d.menu = view.Look, view.Tooltip, update(d.menu, view.Menu, systray.AddMenuItem)
}

// update keeps the entries that stay, so that an open menu holds still. An entry never gets another's action:
// a click on one that has gone does nothing. New ones can only be appended, so all after them are made again.
func update(old []entry, wanted []tray.Item, add func(label, tooltip string) *systray.MenuItem) (entries []entry) {
	for _, e := range old {
		if next := len(entries); next < len(wanted) && wanted[next].Key == e.key {
			entries = append(entries, e)
		} else {
			e.item.Remove()
		}
	}
	for i, item := range wanted {
		if i == len(entries) {
			entries = append(entries, newEntry(item, add))
		}
		e := &entries[i]
		if e.label != item.Label {
			e.label = item.Label
			e.item.SetTitle(literal(item.Label))
		}
		e.children = update(e.children, item.Children, e.item.AddSubMenuItem)
	}
	return entries
}

func newEntry(item tray.Item, add func(label, tooltip string) *systray.MenuItem) entry {
	added := add(literal(item.Label), "")
	if item.Click == nil && len(item.Children) == 0 {
		added.Disable()
	}
	if item.Click != nil {
		go func() {
			for range added.ClickedCh {
				item.Click()
			}
		}()
	}
	return entry{key: item.Key, label: item.Label, item: added}
}

// literal keeps a menu from eating the character that marks a shortcut.
func literal(label string) string {
	switch {
	case onBus:
		return strings.ReplaceAll(label, "_", "__")
	case runtime.GOOS == "windows":
		return strings.ReplaceAll(label, "&", "&&")
	}
	return label
}

// iconFile wraps a PNG for Windows, which takes only an ICO.
func iconFile(picture []byte) []byte {
	if runtime.GOOS != "windows" {
		return picture
	}
	const headerSize = 22
	header := []byte{0, 0, 1, 0, 1, 0, tray.IconSize, tray.IconSize, 0, 0, 1, 0, 32, 0}
	header = binary.LittleEndian.AppendUint32(header, uint32(len(picture))) //nolint:gosec // Under a kilobyte.
	return slices.Concat(binary.LittleEndian.AppendUint32(header, headerSize), picture)
}
