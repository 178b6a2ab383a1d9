// Package config loads and checks deckd's settings: defaults, then the TOML file, then DECKD_* variables, then flags.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knadh/koanf/parsers/toml/v2"
	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"
	gotoml "github.com/pelletier/go-toml/v2"

	"deckd/actors/deck"
	"deckd/config/paths"
	"deckd/config/textfile"
)

// MaxHold stays below the timeout that setup gives the permission hook.
const MaxHold = 23 * time.Hour

// Flattening the file's keys takes time by the square of their depth. No setting lies deeper than four levels.
const maxFileBytes, maxDepth = 1 << 20, 16

// Config is a checked set of settings.
type Config struct {
	Paths       paths.Paths
	Listen      string
	Machine     string
	DatabaseURL string
	LogLevel    slog.Level
	LogMaxMB    int
	// Hold is how long a request stays answerable beside the agent's own dialog.
	Hold time.Duration
	// BlockingHold is the same for a request that hides the agent's dialog meanwhile.
	BlockingHold time.Duration
	// Retention is how long the bodies of events are kept; zero means for ever.
	Retention time.Duration
	// AutoRestore brings lost agents back when deckd starts.
	AutoRestore bool
	// TmuxMouse gives the mouse in deckd's terminals to tmux, and not to the terminal that shows them.
	TmuxMouse bool
	// FocusIn is the host in which focus opens a tab; empty means any.
	FocusIn deck.PaneHost
	// KeepAwake keeps the machine from sleeping while an agent works.
	KeepAwake bool
	// ContinueAfterLimit tells a session to go on when the usage limit that ended its turn resets.
	ContinueAfterLimit bool
	Watchdog           deck.WatchPolicy
	Alerts             Alerts
	// ChatIdle is how long a chat rests before its process ends.
	ChatIdle time.Duration
	// DefaultArgs go before those that a person gives an agent through deckctl.
	DefaultArgs map[string][]string
	// ACP has the command of each Agent Client Protocol agent, by name.
	ACP map[string][]string
	// Prices override or add to the listed ones.
	Prices []deck.Price
	// Loopback means that nothing may be sent onto any network, and Local that no device driver runs.
	Loopback, Local bool
	// PublicURL is the origin of a reverse proxy.
	PublicURL string
	TLS       TLS
	Projects  Projects
	Tasks     Tasks
	Judge     deck.JudgeSettings
	// WeatherURL serves MET Norway's compact forecast.
	WeatherURL string
}

// A setting's variable is its key in capitals, after DECKD_, with underscores for dots.
type setting struct {
	key      string
	fallback string
	apply    func(c *Config, value string) error
}

func settings() []setting {
	hostname, _ := os.Hostname() // An empty name is reported by the check below.
	return append([]setting{
		{"listen", "127.0.0.1:7420", setListen},
		{"machine", hostname, setMachine},
		{"database.url", "", setDatabaseURL},
		{"retention", "30d", setRetention},
		{"terminal.restore", "ask", choose(func(c *Config, value string) { c.AutoRestore = value == "auto" }, "ask", "auto")},
		{"terminal.mouse", "tmux", choose(func(c *Config, value string) { c.TmuxMouse = value == "tmux" }, "tmux", "native")},
		{"terminal.focus", "auto", choose(func(c *Config, value string) { c.FocusIn = deck.PaneHost(strings.TrimPrefix(value, "auto")) },
			"auto", "tmux", "iterm2", "terminal.app", "wezterm", "kitty")},
		{"keep_awake", "false", choose(func(c *Config, value string) { c.KeepAwake = value == "true" }, "true", "false")},
		{"continue_after_limit", "false", choose(func(c *Config, value string) { c.ContinueAfterLimit = value == "true" }, "true", "false")},
		{"weather.url", metNorway, setWeatherURL},
		{"log.level", "info", setLogLevel},
		{"log.max_mb", "10", setLogSize},
		{"requests.hold", "12h", func(c *Config, value string) error { return setHold(&c.Hold, value) }},
		{"requests.blocking_hold", "20s", func(c *Config, value string) error { return setHold(&c.BlockingHold, value) }},
	}, slices.Concat(agentSettings(), alertSettings(), reachSettings(), projectSettings(), taskSettings(), judgeSettings())...)
}

// Load reads the settings for a home. The keys of flags are those of the file.
// An error is one line that names the setting, where it was set and what would do.
func Load(home paths.Paths, flags map[string]string) (Config, error) {
	known := settings()
	config := Config{Paths: home}
	text, err := readFile(home)
	if err != nil {
		return Config{}, err
	}
	inFile := func(err error) error { return fmt.Errorf("%s: %w", home.ConfigFile(), withLine(text, err)) }
	file, err := parse(text, known, &config)
	if err != nil {
		return Config{}, inFile(err)
	}
	defaults, variables, flagged := map[string]any{}, map[string]any{}, map[string]any{}
	origins := map[string]string{}
	for _, s := range known {
		defaults[s.key] = s.fallback
		variable := "DECKD_" + strings.ToUpper(strings.ReplaceAll(s.key, ".", "_"))
		if value := os.Getenv(variable); value != "" {
			variables[s.key], origins[s.key] = value, variable
		}
		if value, ok := flags[s.key]; ok {
			flagged[s.key], origins[s.key] = value, "--"+s.key
		}
	}
	merged := koanf.New(".")
	for _, layer := range []map[string]any{defaults, file, variables, flagged} {
		if err := merged.Load(confmap.Provider(layer, "."), nil); err != nil {
			return Config{}, err
		}
	}
	for _, s := range known {
		if err := s.apply(&config, merged.String(s.key)); err != nil && origins[s.key] != "" {
			return Config{}, fmt.Errorf("%s %w", origins[s.key], err)
		} else if err != nil {
			return Config{}, inFile(under(s.key, fmt.Errorf("%s %w", s.key, err)))
		}
	}
	return config, nil
}

// readFile takes a missing file for an empty one.
func readFile(home paths.Paths) (string, error) {
	text, err := textfile.ReadFile(home.ConfigFile(), home.ConfigFile(), maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}

// parse returns the file's plain settings, and puts those that only a file can hold into config.
func parse(text string, known []setting, config *Config) (map[string]any, error) {
	values, err := toml.Parser().Unmarshal([]byte(text))
	if syntax, ok := errors.AsType[*gotoml.DecodeError](err); ok {
		return nil, explainSyntax(text, syntax)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; correct the file", err)
	}
	if !within(maxDepth, values) {
		return nil, fmt.Errorf("tables and lists are nested over %d deep; no setting needs that", maxDepth)
	}
	if config.Prices, err = readPrices(values[pricesKey]); err != nil {
		return nil, under(pricesKey, err)
	}
	delete(values, pricesKey)
	if err := takeRepos(values, config); err != nil {
		return nil, err
	}
	if err := takeACP(values, config); err != nil {
		return nil, under(acpKey, err)
	}
	file := koanf.New(".")
	if err := file.Load(confmap.Provider(values, ""), nil); err != nil {
		return nil, err
	}
	var keys []string
	for _, s := range known {
		keys = append(keys, s.key)
	}
	all := file.All()
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if _, emptyTable := all[key].(map[string]any); emptyTable {
			delete(all, key)
		} else if !slices.Contains(keys, key) {
			return nil, under(key, unknown(key, keys))
		} else if roots, list := all[key].([]any); list && key == rootsKey {
			all[key] = joinRoots(roots)
		} else if list && key == judgedProjectsKey {
			all[key] = joinJudgedProjects(roots)
		} else if list {
			return nil, under(key, fmt.Errorf("%s is a list; give it one value", key))
		}
	}
	return all, nil
}

func within(depth int, value any) bool {
	inner, _ := value.([]any)
	if table, ok := value.(map[string]any); ok {
		inner = slices.Collect(maps.Values(table))
	}
	return depth >= 0 && !slices.ContainsFunc(inner, func(value any) bool { return !within(depth-1, value) })
}

func unknown(key string, keys []string) error {
	// A line that is added at the end of the file lands in its last table.
	if table, rest, _ := strings.Cut(key, "."); slices.Contains(keys, rest) {
		return fmt.Errorf("unknown setting %q; if you mean %s, move it above the first line in brackets, or it belongs to [%s]", key, rest, deck.Line(table, deck.NameLimit))
	}
	return fmt.Errorf("unknown setting %q; the settings are %s, those of [tasks] and [repos.PATH], and [[prices]]", key, strings.Join(keys, ", "))
}

// choose checks a setting that is one of a few words.
func choose(set func(c *Config, value string), words ...string) func(*Config, string) error {
	return func(c *Config, value string) error {
		if !slices.Contains(words, value) {
			return fmt.Errorf("is %q; use one of %s", value, strings.Join(words, ", "))
		}
		set(c, value)
		return nil
	}
}

func setListen(c *Config, value string) error {
	host, port, err := net.SplitHostPort(value)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return fmt.Errorf("is %q; use a host and port such as 127.0.0.1:7420", value)
	}
	if address, err := netip.ParseAddr(host); host != "localhost" && (err != nil || !address.IsLoopback()) {
		return fmt.Errorf("is %q, which would send tokens over the network unencrypted; use 127.0.0.1:%s", value, port)
	}
	c.Listen = value
	return nil
}

func setMachine(c *Config, value string) error {
	if value == "" || len(value) > 255 {
		return errors.New("must be a name of 1 to 255 bytes")
	}
	c.Machine = value
	return nil
}

func setDatabaseURL(c *Config, value string) error {
	// The value is never repeated, since it may hold a password.
	if value != "" && !strings.HasPrefix(value, "postgres://") && !strings.HasPrefix(value, "postgresql://") {
		return errors.New("must start with postgres://; leave it out for SQLite")
	}
	c.DatabaseURL = value
	return nil
}

func setLogLevel(c *Config, value string) error {
	if c.LogLevel.UnmarshalText([]byte(value)) != nil {
		return fmt.Errorf("is %q; use debug, info, warn or error", value)
	}
	return nil
}

func setLogSize(c *Config, value string) (err error) {
	if c.LogMaxMB, err = strconv.Atoi(value); err != nil || c.LogMaxMB < 1 {
		return fmt.Errorf("is %q; use a whole number of megabytes, at least 1", value)
	}
	return nil
}

func setRetention(c *Config, value string) error {
	age, ok := deck.ParseAge(value)
	if c.Retention = age; !ok && value != "off" {
		return fmt.Errorf(`is %q; use an age such as "30d" or "12h", or "off"`, value)
	}
	return nil
}

func setHold(hold *time.Duration, value string) (err error) {
	if *hold, err = time.ParseDuration(value); err != nil || *hold <= 0 || *hold > MaxHold {
		return fmt.Errorf(`is %q; use a duration such as "20s" or "12h", at most 23h`, value)
	}
	return nil
}
