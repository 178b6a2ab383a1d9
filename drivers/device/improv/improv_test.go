package improv

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func TestCommandsMatchTheReferenceVectors(t *testing.T) {
	const head = "49 4D 50 52 4F 56 01 "
	for want, got := range map[string][]byte{
		head + "03 02 02 00 E5 0A":                   command(askState),
		head + "03 08 01 06 02 61 62 02 63 64 7E 0A": command(sendSettings, "ab", "cd"),
	} {
		if fmt.Sprintf("% X", got) != want {
			t.Errorf("got % X, want %s", got, want)
		}
	}
	if got := command(sendSettings, "MyWirelessAP", "mysecurepassword"); !bytes.Contains(got, []byte("\x01\x1e\x0cMyWirelessAP\x10mysecurepassword")) {
		t.Errorf("got %q", got)
	}
}

func reply(kind, value byte) string {
	wire := append([]byte(header), kind, 1, value)
	return string(append(wire, checksum(wire)))
}

func TestJoin(t *testing.T) {
	ready, trying, done := reply(stateType, 2), reply(stateType, joining), reply(stateType, joined)
	for name, c := range map[string]struct {
		missed         int
		state, outcome string
		want           error
	}{
		"a new board":             {0, ready, reply(errorType, 0) + trying + done, nil},
		"a board that boots":      {3, "rst:0x1\r\n" + header + "\x04\xff" + ready, trying + "I (312) wifi: up\n" + done, nil},
		"a wrong password":        {0, ready, trying + reply(errorType, cannotJoin), ErrCannotJoin},
		"an old network's answer": {0, done, done + trying + reply(errorType, cannotJoin), ErrCannotJoin},
		"a board that hangs":      {0, ready, trying, context.DeadlineExceeded},
		"another kind of board":   {0, "hello\n", "", ErrSilent},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				line, board := net.Pipe()
				told := false
				go scan(board, func(p packet) bool {
					if c.missed--; p.data[0] == sendSettings {
						told = true
						_, _ = io.WriteString(board, c.outcome)
					} else if c.missed < 0 {
						_, _ = io.WriteString(board, c.state)
					}
					return true
				})
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				err := Join(ctx, line, "home", "secret")
				_ = line.Close()
				if synctest.Wait(); !errors.Is(err, c.want) || told == errors.Is(err, ErrSilent) {
					t.Errorf("got %v, want %v; the board has the password: %v", err, c.want, told)
				}
			})
		})
	}
}

func checkNoise(t rapid.TB, noise []byte) {
	// Noise may happen to make a sound packet with the first copy's bytes, but cannot reach the second.
	sent := reply(stateType, joined)
	wire := slices.Concat(noise, []byte(sent), make([]byte, 256), []byte(sent))
	var last packet
	scan(iotest.HalfReader(bytes.NewReader(wire)), func(p packet) bool { last = p; return true })
	if last.kind != stateType || !bytes.Equal(last.data, []byte{joined}) {
		t.Errorf("the last packet is %v", last)
	}
}

func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true") }

func TestAPacketIsFoundAfterAnyNoise(t *testing.T) {
	starts := rapid.SampledFrom([]string{"", "IMPRO", header, header + "\x01\xff", reply(stateType, 2)[:9], reply(errorType, 1)})
	rapid.Check(t, func(t *rapid.T) {
		var noise []byte
		for range rapid.IntRange(0, 40).Draw(t, "pieces") {
			noise = append(append(noise, starts.Draw(t, "start")...), rapid.SliceOfN(rapid.Byte(), 0, 8).Draw(t, "rest")...)
		}
		checkNoise(t, noise)
	})
}

func FuzzNoise(f *testing.F) {
	f.Add([]byte(strings.Repeat(header, 50)))
	f.Fuzz(func(t *testing.T, noise []byte) { checkNoise(t, noise) })
}
