package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"deckd/drivers/safefile"
)

const unitName = "deckd.service"

// With KillMode=process, stopping deckd leaves alone the agents that it started.
const unit = `# %s.
[Unit]
Description=deckd, mission control for coding agents
StartLimitIntervalSec=300
StartLimitBurst=20

[Service]
ExecStart=%s
%sStandardError=append:%s
KillMode=process
TimeoutStopSec=15
Restart=on-failure
RestartSec=3

[Install]
WantedBy=default.target
`

type systemd struct {
	Spec
	home string
}

func (systemd) Name() string { return "systemd" }

func (s systemd) paths() []string {
	config := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(s.home, ".config")
	}
	return []string{filepath.Join(config, "systemd", "user", unitName), filepath.Join(s.Data, "service.env")}
}

func (s systemd) files() ([]file, error) {
	paths := s.paths()
	if strings.ContainsFunc(s.Program+s.Errors+paths[1], unicode.IsControl) {
		return nil, errors.New("systemd takes no path with a control character in it")
	}
	// Specifiers expand in every setting, and variables only in a command's arguments.
	plain := strings.NewReplacer("%", "%%").Replace
	quoted := func(word string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "%", "%%").Replace(word) + `"`
	}
	command := quoted(s.Program)
	if strings.ContainsAny(s.Program, `"'\$`) { // systemd refuses these in a program's own path.
		command = `/bin/sh -c 'exec "$$0"' ` + strings.ReplaceAll(command, "$", "$$")
	}
	var environment string
	var secrets []byte
	for _, v := range s.Env {
		if v.Secret {
			secrets = fmt.Appendf(secrets, "%s=\"%s\"\n", v.Name, backslashed(v.Value, "\\\"$`"))
		} else {
			environment += "Environment=" + quoted(v.Name+"="+v.Value) + "\n"
		}
	}
	if secrets != nil {
		environment += "EnvironmentFile=" + plain(backslashed(paths[1], `\*?[`)) + "\n" // It is a glob.
	}
	return []file{
		{paths[0], fmt.Appendf(nil, unit, s.marker(), command, environment, plain(s.Errors)), 0o644},
		{paths[1], secrets, 0o600},
	}, nil
}

func backslashed(text, special string) string {
	for _, c := range strings.Split(special, "") {
		text = strings.ReplaceAll(text, c, `\`+c)
	}
	return text
}

func systemctl(ctx context.Context, args ...string) error {
	return do(ctx, "systemctl", append([]string{"--user"}, args...)...)
}

func (systemd) Probe(ctx context.Context) error { return systemctl(ctx, "show", "--property=Version") }

func (systemd) Enabled(ctx context.Context) bool {
	return systemctl(ctx, "is-enabled", unitName) == nil
}

func (systemd) Start(ctx context.Context) error {
	_ = systemctl(ctx, "reset-failed", unitName) // It lifts the start limit, and fails for a unit that is not loaded.
	return systemctl(ctx, "start", unitName)
}

func (systemd) Stop(ctx context.Context) error { return systemctl(ctx, "stop", unitName) }

// enable names the unit by path, since the manager's XDG_CONFIG_HOME need not be the shell's.
func (s systemd) enable(ctx context.Context) error {
	if err := systemctl(ctx, "enable", s.paths()[0]); err != nil {
		return err
	}
	return systemctl(ctx, "daemon-reload")
}

func (systemd) disable(ctx context.Context) error {
	return systemctl(ctx, "disable", "--now", unitName)
}

// forget clears what is left once the unit's file is gone.
func (s systemd) forget(ctx context.Context) error {
	_ = systemctl(ctx, "daemon-reload") // There may be no manager.
	return safefile.Remove(filepath.Join(filepath.Dir(s.paths()[0]), "default.target.wants", unitName))
}

// StopsAtLogout reports whether Linger would keep the service running where it now ends.
func (s *Service) StopsAtLogout(ctx context.Context) bool {
	if _, ok := s.Manager.(systemd); !ok {
		return false
	}
	linger, _ := run(ctx, "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger")
	return linger != "Linger=yes"
}

// Lingered reports whether it was Linger, and not the user, that turned lingering on.
func (s *Service) Lingered() bool { return safefile.Exists(s.lingerReceipt()) }

// Linger sets whether the user's services run while the user is logged out.
func (s *Service) Linger(ctx context.Context, on bool) error {
	if !on {
		if err := do(ctx, "loginctl", "disable-linger"); err != nil {
			return err
		}
		return safefile.Remove(s.lingerReceipt())
	}
	if err := do(ctx, "loginctl", "enable-linger"); err != nil {
		return err
	}
	return safefile.Write(s.lingerReceipt(), nil, 0o600)
}

func (s *Service) lingerReceipt() string { return filepath.Join(s.spec.Data, "service.linger") }
