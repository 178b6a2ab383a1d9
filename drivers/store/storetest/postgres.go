// Package storetest starts a throwaway PostgreSQL server for a test.
package storetest

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"deckd/config/need"
)

// Server is a PostgreSQL server that listens only on a Unix socket, and stops with the test.
type Server struct {
	URL string

	t        testing.TB
	dir, bin string
}

// Postgres starts a server and returns the URL of its empty database.
func Postgres(t testing.TB) string { return Start(t).URL }

// Start starts a server.
func Start(t testing.TB) *Server {
	t.Helper()
	out, err := exec.Command(need.Program(t, "pg_config"), "--bindir").Output()
	bin := strings.TrimSpace(string(out))
	if _, missing := os.Stat(filepath.Join(bin, "initdb")); err != nil || missing != nil {
		need.Missing(t, "the PostgreSQL server")
	}
	// Not t.TempDir: the socket's path must be short, and another user must be able to reach it.
	dir, err := os.MkdirTemp("/tmp", "deckpg")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{URL: "postgres://postgres@/postgres?host=" + url.QueryEscape(dir), t: t, dir: dir, bin: bin}
	if os.Geteuid() == 0 {
		s.run(exec.Command("chown", "postgres", dir))
	}
	s.run(s.command("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "-N"))
	s.Up()
	t.Cleanup(func() { _ = s.command("pg_ctl", "-m", "immediate", "stop").Run() }) // It may be down already.
	return s
}

// Up starts the server again after Down.
func (s *Server) Up() {
	s.run(s.command("pg_ctl", "-w", "-l", filepath.Join(s.dir, "log"), "-o", "-c listen_addresses= -c fsync=off -k "+s.dir, "start"))
}

// Down stops the server and drops its connections.
func (s *Server) Down() { s.run(s.command("pg_ctl", "-w", "-m", "fast", "stop")) }

func (s *Server) command(program string, args ...string) *exec.Cmd {
	line := append([]string{filepath.Join(s.bin, program), "-D", filepath.Join(s.dir, "data")}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		line = append([]string{"runuser", "-u", "postgres", "--"}, line...)
	}
	command := exec.Command(line[0], line[1:]...)
	command.Dir = s.dir
	return command
}

func (s *Server) run(command *exec.Cmd) {
	s.t.Helper()
	if out, err := command.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", command, err, out)
	}
}
