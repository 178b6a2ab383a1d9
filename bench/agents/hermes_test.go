package agents_test

import (
	"path/filepath"
	"strings"
	"testing"

	"deckd/bench/lab"
	"deckd/config/need"
)

func TestHermesGetsItsPluginOnlyOnRequest(t *testing.T) {
	t.Parallel()
	python := need.Program(t, "python3")
	l := lab.New(t)
	if l.Exists("/usr/bin/python3") {
		python = "/usr/bin/python3" // A version manager's shim would not run in a cleared environment.
	}
	plugins, config := filepath.Join(l.Dir, ".hermes", "plugins"), filepath.Join(l.Dir, ".hermes", "config.yaml")
	l.Write(config, "model: hushed\n")
	setup := func(more ...string) string {
		return l.Deckctl(append([]string{"setup", "--yes", "--no-service"}, more...)...)
	}
	if said := setup(); !strings.Contains(said, "setup --hermes") || l.Exists(plugins) {
		t.Errorf("unasked, setup has made a plugin, or says %q", said)
	}
	wantDiagnosis(l, "hermes", "hermes_unwatched")

	said := setup("--hermes")
	folders, _ := filepath.Glob(filepath.Join(plugins, "*"))
	name := filepath.Base(folders[0])
	if !strings.Contains(said, "hermes plugins enable "+name) || !strings.Contains(l.Read(filepath.Join(folders[0], "plugin.yaml")), "\nname: "+name+"\n") {
		t.Errorf("the plugin is %s, but its manifest differs, or setup says %q", name, said)
	}
	wantDiagnosis(l, "hermes", "hermes_plugin_unloaded")
	const load = "import importlib, sys, types; sys.path.append(sys.argv[1]); importlib.import_module(sys.argv[2]).register(types.SimpleNamespace(register_hook=print))"
	if result := l.Run(python, "-c", load, plugins, name); result.Code != 0 {
		t.Fatal(result)
	}
	wantDiagnosis(l, "hermes", "hermes_plugin")

	code := filepath.Join(folders[0], "__init__.py")
	whole := l.Read(code)
	l.Write(code, whole+"# hushed\n")
	wantDiagnosis(l, "hermes", "hermes_plugin_outdated")
	if setup(); l.Read(code) != whole {
		t.Error("a later setup has not renewed the plugin")
	}
	setup("--hermes=false")
	l.WantNoFile(plugins)
	setup("--hermes")
	setup("--undo")
	l.WantNoFile(plugins)
	if l.Read(config) != "model: hushed\n" {
		t.Errorf("the config is now %q", l.Read(config))
	}
}
