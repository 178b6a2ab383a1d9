package opencode

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"deckd/actors/deck"
	"deckd/drivers/agent/connect"
	"deckd/drivers/safefile"
)

const pluginMode = 0o600

type setup struct {
	home         connect.Home
	config, file string
}

// configIn is opencode's config folder, which is the same on every system.
func configIn(xdg, home string) string {
	return filepath.Join(cmp.Or(xdg, filepath.Join(home, ".config")), Name)
}

func newSetup(home connect.Home) connect.Agent { return setupIn(home) }

func setupIn(home connect.Home) setup {
	user, _ := os.UserHomeDir() // Without a home, the agent is just not found.
	config := configIn(os.Getenv("XDG_CONFIG_HOME"), user)
	// Each deckd home has a file of its own.
	return setup{home, config, filepath.Join(config, "plugins", "deckd-"+deck.Digest(home.Data)[:8]+".ts")}
}

func (setup) Name() string { return Name }

func (setup) Switches() []connect.Switch { return nil }

func (s setup) Found() bool {
	_, err := exec.LookPath(Name)
	return filepath.IsAbs(s.config) && (err == nil || safefile.Exists(s.config))
}

var errNotOurs = errors.New("is not deckd's plugin")

// installed returns nothing for a missing file.
func installed(file string) ([]byte, error) {
	content, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && !bytes.Contains(content, []byte(marker[:len(marker)-1])):
		return nil, fmt.Errorf("%s %w", file, errNotOurs)
	}
	return content, err
}

func (s setup) Connect(_ context.Context, plan *connect.Plan, _ []string) error {
	present, err := installed(s.file)
	if err != nil {
		return fmt.Errorf("%w; move it away and run setup again", err)
	}
	if bytes.Equal(present, plugin(s.home.Paths)) {
		return nil
	}
	target, err := safefile.Target(s.file)
	if err != nil {
		return err
	}
	if !safefile.Writable(target) {
		return fmt.Errorf("%s cannot be written; allow that and run setup again", target)
	}
	says := "Add deckd's plugin for opencode as "
	if present != nil {
		says = "Update deckd's plugin for opencode in "
	}
	plan.Add(says+s.file, func(context.Context) error { return s.install(target) })
	plan.Notes = append(plan.Notes, "An opencode that is running loads the plugin at its next start.")
	if !safefile.Exists(filepath.Join(s.config, "node_modules")) {
		plan.Notes = append(plan.Notes, "With any plugin present, opencode's start waits for an npm download of its own until that has succeeded once.")
	}
	return nil
}

func (s setup) install(target string) error {
	if _, err := installed(s.file); err != nil { // It may have appeared since the plan was shown.
		return err
	}
	err := s.changeReceipts(func(r receipts) { r[s.file] = append(safefile.MissingFolders(s.file), r[s.file]...) })
	if err != nil {
		return err
	}
	return safefile.Write(target, plugin(s.home.Paths), pluginMode)
}

func (s setup) Disconnect(plan *connect.Plan) error {
	written, failures := s.receipts()
	files := slices.Sorted(maps.Keys(written))
	if !slices.Contains(files, s.file) && filepath.IsAbs(s.file) {
		files = append(files, s.file)
	}
	for _, file := range files {
		folders, noted := written[file]
		forget := func(context.Context) error {
			for _, folder := range folders {
				_ = os.Remove(folder) // One that holds other files stays.
			}
			if !noted {
				return nil
			}
			return s.changeReceipts(func(r receipts) { delete(r, file) })
		}
		switch present, err := installed(file); {
		case present != nil:
			plan.Add("Delete "+file, func(ctx context.Context) error {
				if err := safefile.Remove(file); err != nil {
					return err
				}
				return forget(ctx)
			})
		case err != nil && !errors.Is(err, errNotOurs) && noted:
			failures = errors.Join(failures, err)
		case noted:
			plan.Add("Forget "+file+", where deckd's plugin no longer is", forget)
		}
	}
	return failures
}

// receipts has the folders that were made for each installed file, deepest first.
type receipts map[string][]string

func (s setup) receiptsFile() string { return filepath.Join(s.home.Data, "opencode-plugin.json") }

func (s setup) receipts() (receipts, error) {
	content, err := os.ReadFile(s.receiptsFile())
	var written receipts
	if errors.Is(err, fs.ErrNotExist) {
		return receipts{}, nil
	} else if err == nil && (json.Unmarshal(content, &written) != nil || written == nil) {
		return nil, fmt.Errorf("%s is damaged and must be deleted", s.receiptsFile())
	}
	return written, err
}

func (s setup) changeReceipts(change func(receipts)) error {
	written, err := s.receipts()
	if err != nil {
		return err
	}
	if change(written); len(written) == 0 {
		return safefile.Remove(s.receiptsFile())
	}
	content, err := json.Marshal(written)
	if err != nil {
		return err
	}
	return safefile.Write(s.receiptsFile(), content, pluginMode)
}

// Check never counts the plugin as a hook, since it does not need deckhook.
func (s setup) Check(ctx context.Context) (findings []connect.Finding, hooked bool) {
	const rerun = "run `deckctl setup`"
	finding := connect.Finding{Code: "opencode_plugin", Level: connect.OK, Cause: "opencode has deckd's plugin"}
	switch present, err := installed(s.file); {
	case err != nil:
		finding = connect.Finding{
			Code: "opencode_plugin_blocked", Level: connect.Fault, Private: err.Error(),
			Cause: "something else is in the place of deckd's plugin for opencode", Fix: "move it away, then " + rerun,
		}
	case present == nil:
		finding = connect.Finding{Code: "opencode_plugin_missing", Level: connect.Fault, Cause: "opencode lacks deckd's plugin", Fix: rerun}
	case !bytes.Equal(present, plugin(s.home.Paths)):
		finding = connect.Finding{
			Code: "opencode_plugin_outdated", Level: connect.Warning,
			Cause: "deckd's plugin for opencode is from another build, or was edited", Fix: rerun + ", then restart opencode",
		}
	default:
		findings = s.checkProcesses(ctx)
	}
	return append([]connect.Finding{finding}, findings...), false
}

func (s setup) checkProcesses(ctx context.Context) []connect.Finding {
	info, err := os.Stat(s.file)
	if err != nil {
		return nil
	}
	older := startedBefore(ctx, s.config, info.ModTime())
	if len(older) == 0 {
		return nil
	}
	return []connect.Finding{{
		Code: "opencode_restart_needed", Level: connect.Warning, Private: fmt.Sprint("Process ids: ", older),
		Cause: fmt.Sprintf("%d running opencode process(es) began before the plugin was installed or updated", len(older)),
		Fix:   "restart them; `opencode --continue` takes the last session up again",
	}}
}
