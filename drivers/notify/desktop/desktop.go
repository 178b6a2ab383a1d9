// Package desktop shows notifications and asks whether the screen is in use, through the system's own programs.
package desktop

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"deckd/actors/deck"
)

// Desktop is an alert.Desktop. The zero value is none, and runs nothing.
type Desktop struct {
	// System is a GOOS.
	System string
}

// Program names what shows notifications, if there is a desktop.
func (d Desktop) Program() string {
	switch d.System {
	case "":
		return ""
	case "darwin":
		return "osascript"
	case "windows":
		return "powershell"
	}
	// A service that started before the desktop has no DISPLAY, but shares its bus. So does one on a server, which lacks the program.
	if _, err := exec.LookPath("notify-send"); hasDisplay() || err == nil && hasBus() {
		return "notify-send"
	}
	return ""
}

func hasDisplay() bool { return os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" }

func hasBus() bool {
	runtime := os.Getenv("XDG_RUNTIME_DIR")
	_, err := os.Stat(filepath.Join(runtime, "bus"))
	return os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" || runtime != "" && err == nil
}

// A toast needs a registered application, so it goes out under PowerShell's own name.
const toast = `$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$xml = $manager::GetTemplateContent('ToastText02')
$texts = $xml.GetElementsByTagName('text')
$texts.Item(0).InnerText = $env:ALERT_TITLE
$texts.Item(1).InnerText = $env:ALERT_BODY
$manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe').Show([Windows.UI.Notifications.ToastNotification]::new($xml))`

// Show raises a notification. Its text is never part of a script.
func (d Desktop) Show(ctx context.Context, alert deck.Alert) (err error) {
	switch d.System {
	case "darwin":
		// The first argument ends osascript's options, which a title could pass for.
		_, err = run(ctx, nil, "osascript", "-e", "on run argv", "-e", "display notification (item 3 of argv) with title (item 2 of argv)", "-e", "end run",
			"deckd", alert.Title, alert.Body)
	case "windows":
		_, err = run(ctx, []string{"ALERT_TITLE=" + alert.Title, "ALERT_BODY=" + alert.Body}, "powershell", "-NoProfile", "-NonInteractive", "-Command", toast)
	default:
		// notify-send reads backslashes in the body, and the desktop reads markup there. The summary is plain.
		body := strings.NewReplacer(`\`, `\\`, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(alert.Body)
		// Without a UTF-8 locale, as under a service manager, it refuses text that is not ASCII.
		_, err = run(ctx, []string{"LC_ALL=C.UTF-8"}, "notify-send", "--app-name=deckd", "--", alert.Title, body)
	}
	return err
}

func run(ctx context.Context, env []string, program string, args ...string) (string, error) {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.Stderr, command.WaitDelay = append(os.Environ(), env...), &complaint, time.Second
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %s", program, cmp.Or(strings.TrimSpace(complaint.String()), cmp.Or(ctx.Err(), err).Error()))
	}
	return string(output), nil
}
