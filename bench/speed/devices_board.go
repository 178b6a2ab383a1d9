package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// bareBoard speaks Deck Link's JSON lines on a pty and only notes when each comes, so that it takes little of the two cores.
type bareBoard struct {
	near, far *os.File
	port      string
	lines     chan timedLine
}

type timedLine struct {
	text string
	at   time.Time
}

func plugBoard(port string) (*bareBoard, error) {
	blocking, far, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	// Closing a file ends its read only if it is polled.
	syscall.ForkLock.RLock()
	fd, err := syscall.Dup(int(blocking.Fd()))
	syscall.CloseOnExec(fd)
	syscall.ForkLock.RUnlock()
	_, unraw := term.MakeRaw(int(far.Fd()))
	if err = errors.Join(err, unraw, syscall.SetNonblock(fd, true), os.Symlink(far.Name(), port)); err != nil {
		return nil, errors.Join(err, far.Close())
	}
	b := &bareBoard{os.NewFile(uintptr(fd), port), far, port, make(chan timedLine, 1024)}
	welcomed := make(chan struct{})
	go b.listen(welcomed)
	go b.speak(welcomed)
	return b, nil
}

func (b *bareBoard) listen(welcomed chan struct{}) {
	defer close(b.lines)
	for lines := bufio.NewScanner(b.near); lines.Scan(); {
		line := timedLine{lines.Text(), time.Now()}
		if welcomed != nil && strings.Contains(line.text, `"welcome"`) {
			close(welcomed)
			welcomed = nil
		}
		select {
		case b.lines <- line:
		default: // Nobody reads those of a flapping board.
		}
	}
}

func (b *bareBoard) speak(welcomed <-chan struct{}) {
	say, every := fmt.Sprintf(`"hello":{"protocol":1,"boardId":%q,"type":"bench"}`, filepath.Base(b.port)), 200*time.Millisecond
	for seq := 1; ; seq++ {
		if _, err := fmt.Fprintf(b.near, "\n{\"seq\":%d,%s}\n", seq, say); err != nil {
			return
		}
		select {
		case <-welcomed:
			say, every, welcomed = `"subscribe":{}`, 5*time.Second, nil
		case <-time.After(every):
			if welcomed == nil {
				say = `"ping":{}`
			}
		}
	}
}

// await returns when the next line with a text came.
func (b *bareBoard) await(text string) (time.Time, error) {
	for deadline := time.After(20 * time.Second); ; {
		select {
		case line, open := <-b.lines:
			if !open {
				return time.Time{}, errors.New("the board was unplugged")
			}
			if strings.Contains(line.text, text) {
				return line.at, nil
			}
		case <-deadline:
			return time.Time{}, fmt.Errorf("no frame with %s came", text)
		}
	}
}

func (b *bareBoard) drain() {
	for len(b.lines) > 0 {
		<-b.lines
	}
}

func (b *bareBoard) unplug() error {
	return errors.Join(os.Remove(b.port), b.near.Close(), b.far.Close())
}
