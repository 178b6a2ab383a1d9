package hookfile

import (
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// vacancies remember how the user wrote each place that was empty until deckd filled it, such as
// `"hooks": { }`. They are keyed by JSON pointer. A place that deckd made has none, and goes when it empties.
type vacancies map[string]string

const (
	rootPlace  = ""
	hooksPlace = "/hooks"
	// blankFile keys the text of a file that held no JSON at all.
	blankFile = "blank"
)

// installed finds the hook's entries.
func (d *document) installed(hook Hook) State {
	state := State{Places: map[string]Place{}}
	hooks := member(&d.root, "hooks")
	for _, event := range items(hooks) {
		count, sound := 0, false
		for i, group := range items(event.value) {
			for j, entry := range items(member(group.value, "hooks")) {
				if hook.owns(command(entry)) {
					count, sound = count+1, hook.fits(event.key, group, entry)
					state.Places[event.key] = Place{i, j, timeout(entry)}
				}
			}
		}
		if count > 0 && !slices.Contains(state.Present, event.key) {
			state.Present = append(state.Present, event.key)
		}
		if count == 1 && sound && member(hooks, event.key) == event.value {
			state.Right = append(state.Right, event.key)
		}
	}
	return state
}

func timeout(entry item) int { return int(min(literal(member(entry.value, "timeout")).Float(), 1<<30)) }

func command(entry item) string { return literal(member(entry.value, "command")).String() }

func (h Hook) fits(event string, group, entry item) bool {
	return command(entry) == h.Command &&
		slices.Contains([]string{"", "*"}, literal(member(group.value, "matcher")).String()) &&
		timeout(entry) >= h.Timeouts[event]
}

// setHooks leaves exactly one of the hook's entries in each of the events, and none elsewhere.
// It returns the file's new content, and brings empty up to date.
func (d *document) setHooks(hook Hook, events []string, empty vacancies) ([]byte, error) {
	right := d.installed(hook).Right
	emptied := d.removeHooks(hook, empty, func(event string) bool {
		return slices.Contains(events, event) && slices.Contains(right, event)
	})
	if len(events) == 0 {
		if text, wasBlank := empty[blankFile]; d.blank() {
			return d.encode(d.text), nil
		} else if emptied && wasBlank {
			return d.encode(text), nil
		}
		return d.bytes(), nil
	}
	if d.blank() {
		empty[blankFile] = d.text
	} else if len(items(&d.root)) == 0 && !emptied {
		delete(empty, blankFile)
	}
	for _, event := range events {
		if !slices.Contains(right, event) {
			if err := d.addHook(hook, event, empty); err != nil {
				return nil, err
			}
		}
	}
	return d.bytes(), nil
}

func (d *document) addHook(hook Hook, event string, empty vacancies) error {
	if len(items(&d.root)) == 0 {
		empty[rootPlace] = hujson.Value{Value: d.root.Value}.String()
	}
	hooks, err := d.open(&d.root, 0, "hooks", hooksPlace, map[string]any{}, empty)
	if err != nil {
		return err
	}
	groups, err := d.open(hooks, 1, event, hooksPlace+"/"+event, []any{}, empty)
	if err != nil {
		return err
	}
	d.add(groups, 2, "", hook.group(event))
	return nil
}

// open returns the container under a key, ready to be added to.
func (d *document) open(parent *hujson.Value, depth int, key, place string, fresh any, empty vacancies) (*hujson.Value, error) {
	container, blank := member(parent, key), d.render(fresh, "").Value
	switch {
	case container == nil:
		delete(empty, place)
		return d.add(parent, depth, key, fresh), nil
	case container.Value.Kind() != blank.Kind() && container.Value.Kind() != 'n':
		want := map[hujson.Kind]string{'{': "an object", '[': "a list"}[blank.Kind()]
		return nil, d.errorAt(container.StartOffset, fmt.Sprintf("%q must be %s", key, want))
	case len(items(container)) == 0:
		empty[place] = hujson.Value{Value: container.Value}.String()
		if container.Value.Kind() == 'n' {
			container.Value = blank
		}
	}
	return container, nil
}

// removeHooks reports whether the hook's entries were all that the file held.
func (d *document) removeHooks(hook Hook, empty vacancies, keep func(event string) bool) (emptied bool) {
	// vacate puts back what the user had in a place that has emptied, or else reports that it can go.
	vacate := func(container *hujson.Value, place string) bool {
		original, err := hujson.Parse([]byte(empty[place]))
		if err == nil {
			container.Value = original.Value
		}
		return err != nil
	}
	ours := func(entry item) bool { return hook.owns(command(entry)) }
	hasOthers := func(group item) bool {
		return slices.ContainsFunc(items(member(group.value, "hooks")), func(entry item) bool { return !ours(entry) })
	}
	dropEvent := func(event item) bool {
		later := items(event.value)
		dropGroup := func(group item) bool {
			later = later[1:]
			return prune(member(group.value, "hooks"), ours) && (!hook.KeepPlaces || !slices.ContainsFunc(later, hasOthers))
		}
		return !keep(event.key) && prune(event.value, dropGroup) && vacate(event.value, hooksPlace+"/"+event.key)
	}
	emptied = prune(&d.root, func(setting item) bool {
		return setting.key == "hooks" && prune(setting.value, dropEvent) && vacate(setting.value, hooksPlace)
	})
	if emptied && vacate(&d.root, rootPlace) {
		d.root.Value = new(hujson.Object)
	}
	return emptied
}
