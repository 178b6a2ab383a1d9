package lab

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "DECKD_TEST_ISOLATED"

// errOnline says why the tests are not in a loopback-only network; nil if they are.
var errOnline = errors.New("TestMain does not call lab.Main")

// RunIsolated runs this program again in a new network namespace, unless it is that second run.
// With the argument probe, the program must do nothing and exit 0.
func RunIsolated(probe string) (code int, ran bool) {
	if os.Getenv(isolatedVariable) != "" {
		if errOnline = raiseLoopback(); errOnline != nil {
			fmt.Fprint(os.Stderr, "isolate the network: ", errOnline)
			return 1, true
		}
		return 0, false
	}
	// A system may grant the namespace and then refuse to configure it, so try with no work first.
	if output, err := isolated(probe).CombinedOutput(); err != nil {
		errOnline = fmt.Errorf("%w %s", err, output)
		return 0, false
	}
	command := isolated(os.Args[1:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if command.Run() != nil {
		return 1, true
	}
	return 0, true
}

func isolated(args ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), isolatedVariable+"=1")
	dieWithParent(command)
	attributes := command.SysProcAttr
	attributes.Cloneflags = syscall.CLONE_NEWNET
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		// The user keeps their own id, since PostgreSQL refuses root.
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	return command
}

// raiseLoopback also makes sure that there is no other way out.
func raiseLoopback() error {
	links, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("%s is set, but %s is up", isolatedVariable, link.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// dieWithParent keeps a test binary that times out from leaving children behind.
func dieWithParent(command *exec.Cmd) {
	if command.SysProcAttr == nil {
		command.SysProcAttr = new(syscall.SysProcAttr)
	}
	command.SysProcAttr.Pdeathsig = syscall.SIGKILL
}

// scheduleApart gives a program a session of its own, as a service manager would. Linux shares the cores out by session,
// and in that of the compilers and browsers deckd could miss a hook's deadline.
func scheduleApart(command *exec.Cmd) {
	dieWithParent(command)
	command.SysProcAttr.Setsid = true
}
