package service

import (
	"context"
	"fmt"
	"os/user"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// A task has no environment of its own, so it runs a script; conhost keeps that from opening a window.
// The settings lift the defaults that would stop deckd on battery or after three days, or slow it.
const task = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>deckd, mission control for coding agents</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>%[1]s</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Author"><UserId>%[1]s</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>Parallel</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>%%SystemRoot%%\System32\conhost.exe</Command>
      <Arguments>--headless cmd.exe /d /v:off /c .\service.cmd</Arguments>
      <WorkingDirectory>%[2]s</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
`

type taskScheduler struct {
	Spec
	user string
}

func newTaskScheduler(spec Spec) (taskScheduler, error) {
	account, err := user.Current()
	if err != nil {
		return taskScheduler{Spec: spec}, err
	}
	return taskScheduler{spec, account.Username}, nil
}

func (taskScheduler) Name() string { return "Task Scheduler" }

// task names the user, since all users' tasks share one list.
func (t taskScheduler) task() string { return "deckd-" + strings.ReplaceAll(t.user, `\`, "-") }

func (t taskScheduler) paths() []string {
	return []string{filepath.Join(t.Data, "service.cmd"), filepath.Join(t.Data, "service.xml")}
}

func (t taskScheduler) files() ([]file, error) {
	quoted := func(text string) string { return `"` + strings.ReplaceAll(text, "%", "%%") + `"` }
	lines := []string{"@echo off", "rem " + t.marker() + ".", "chcp 65001 >nul"}
	for _, v := range t.Env {
		if strings.ContainsAny(v.Value, "\"\r\n") {
			return nil, fmt.Errorf("%s holds a quote or a line break, which a task's script cannot", v.Name)
		}
		lines = append(lines, "set "+quoted(v.Name+"="+v.Value))
	}
	lines = append(lines, quoted(t.Program)+" >nul 2>>"+quoted(t.Errors), "")
	definition, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		Bytes(fmt.Appendf(nil, task, escapeXML(t.user), escapeXML(t.Data)))
	paths := t.paths()
	return []file{{paths[0], []byte(strings.Join(lines, "\r\n")), 0o600}, {paths[1], definition, 0o600}}, err
}

func (taskScheduler) Probe(ctx context.Context) error { return do(ctx, "schtasks", "/Query", "/?") }

func (t taskScheduler) Enabled(ctx context.Context) bool {
	definition, err := run(ctx, "schtasks", "/Query", "/TN", t.task(), "/XML")
	return err == nil && !strings.Contains(definition, "<Enabled>false</Enabled>")
}

func (t taskScheduler) Start(ctx context.Context) error {
	return do(ctx, "schtasks", "/Run", "/TN", t.task())
}

// Stop has nothing to do: the task ends with deckd and never restarts it, while /End could take agents along.
func (taskScheduler) Stop(context.Context) error { return nil }

func (t taskScheduler) enable(ctx context.Context) error {
	return do(ctx, "schtasks", "/Create", "/TN", t.task(), "/XML", t.paths()[1], "/F")
}

func (t taskScheduler) disable(ctx context.Context) error {
	if do(ctx, "schtasks", "/Query", "/TN", t.task()) != nil {
		return nil //nolint:nilerr // It is gone already.
	}
	return do(ctx, "schtasks", "/Delete", "/TN", t.task(), "/F")
}
