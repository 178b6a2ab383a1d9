package opencode

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func TestACommandThatHangsIsRunAgain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	dir, usual := t.TempDir(), ownPatience
	t.Cleanup(func() { ownPatience = usual })
	ownPatience = []time.Duration{time.Second, time.Second, time.Second, time.Second, time.Minute}
	script := "#!/bin/sh\n[ -e tried ] && exec echo whole\necho torn-and-longer >tried\ncat tried\nexec sleep 600\n"
	if err := os.WriteFile(filepath.Join(dir, Name), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":/usr/bin:/bin")
	output := filepath.Join(dir, "output")
	err := runOwn(t.Context(), dir, output, "export")
	if text, _ := os.ReadFile(output); err != nil || string(text) != "whole\n" {
		t.Fatalf("got %q, %v", text, err)
	}
}
