package service

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const label = "local.deckd"

// With AbandonProcessGroup, stopping deckd leaves alone the agents that it started.
// Without Interactive, launchd throttles it, and every hook waits.
const plist = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- %s. -->
<plist version="1.0">
<dict>
	<key>Label</key><string>` + label + `</string>
	<key>ProgramArguments</key><array><string>%s</string></array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>StandardErrorPath</key><string>%s</string>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>AbandonProcessGroup</key><true/>
	<key>ProcessType</key><string>Interactive</string>
	<key>ExitTimeOut</key><integer>15</integer>
</dict>
</plist>
`

type launchd struct {
	Spec
	home string
}

func (launchd) Name() string { return "launchd" }

func (l launchd) paths() []string {
	return []string{filepath.Join(l.home, "Library", "LaunchAgents", label+".plist")}
}

func (l launchd) files() ([]file, error) {
	var environment string
	for _, v := range l.Env {
		environment += "\t\t" + plistEntry(v) + "\n"
	}
	content := fmt.Appendf(nil, plist, l.marker(), escapeXML(l.Program), environment, escapeXML(l.Errors))
	return []file{{l.paths()[0], content, 0o600}}, nil
}

func plistEntry(v Variable) string {
	return "<key>" + v.Name + "</key><string>" + escapeXML(v.Value) + "</string>"
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder cannot fail.
	return escaped.String()
}

func domain() string { return "gui/" + strconv.Itoa(os.Getuid()) }
func target() string { return domain() + "/" + label }

func (launchd) Probe(ctx context.Context) error { return do(ctx, "launchctl", "print", domain()) }

func (launchd) Enabled(ctx context.Context) bool {
	overrides, err := run(ctx, "launchctl", "print-disabled", domain())
	// macOS 13 changed the word.
	return err == nil && !strings.Contains(overrides, `"`+label+`" => disabled`) && !strings.Contains(overrides, `"`+label+`" => true`)
}

// Start tries again for a while, since a job that was just stopped is still being unloaded.
func (l launchd) Start(ctx context.Context) (err error) {
	for range 10 {
		loadErr := do(ctx, "launchctl", "bootstrap", domain(), l.paths()[0])
		// A job that is loaded already refuses bootstrap, and needs a kick.
		if loadErr == nil || do(ctx, "launchctl", "kickstart", target()) == nil {
			return nil
		}
		err = cmp.Or(err, loadErr)
		time.Sleep(200 * time.Millisecond)
	}
	return err
}

// Stop unloads the job until the next login, so that KeepAlive does not bring it back.
func (launchd) Stop(ctx context.Context) error {
	if do(ctx, "launchctl", "print", target()) != nil {
		return nil //nolint:nilerr // It is not loaded.
	}
	return do(ctx, "launchctl", "bootout", target())
}

func (launchd) enable(ctx context.Context) error { return do(ctx, "launchctl", "enable", target()) }

func (l launchd) disable(ctx context.Context) error { return l.Stop(ctx) }
