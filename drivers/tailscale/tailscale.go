// Package tailscale asks the tailscale program about this machine's node, and for its certificate.
package tailscale

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/reach"
)

const (
	statusTimeout = 10 * time.Second
	// certTimeout allows for a first certificate, for which Let's Encrypt must see a DNS record.
	certTimeout = 3 * time.Minute
	// macApp is the program inside the Mac app, which puts none on PATH.
	macApp = "/Applications/Tailscale.app/Contents/MacOS/Tailscale"
)

// CLI implements reach.Tailnet.
type CLI struct{}

// Node reads `tailscale status`.
func (CLI) Node(ctx context.Context) (node reach.Node, err error) {
	output, err := run(ctx, statusTimeout, "status", "--json", "--peers=false")
	if err != nil {
		return node, err
	}
	var status struct {
		BackendState string
		TUN          *bool
		TailscaleIPs []netip.Addr
		CertDomains  []string
		Self         struct{ DNSName string }
		// Without MagicDNS a node still has a name, which no device can look up.
		CurrentTailnet *struct{ MagicDNSEnabled bool }
	}
	if err := json.Unmarshal(output, &status); err != nil {
		return node, fmt.Errorf("`tailscale status --json` printed something unexpected: %w", err)
	}
	if status.BackendState != "Running" || len(status.TailscaleIPs) == 0 {
		return node, fmt.Errorf("this machine is not on a tailnet (Tailscale's state is %q); run `tailscale up`", deck.Line(status.BackendState, deck.NameLimit))
	}
	name := strings.ToLower(strings.TrimSuffix(status.Self.DNSName, "."))
	node.Certified = slices.Contains(status.CertDomains, name)
	if strings.Contains(name, ".") && (node.Certified || status.CurrentTailnet == nil || status.CurrentTailnet.MagicDNSEnabled) {
		node.Name = name
	}
	// One address is enough, and IPv6 may be off on this machine although the node has such an address.
	node.Addresses = []netip.Addr{slices.MinFunc(status.TailscaleIPs, netip.Addr.Compare)}
	if status.TUN != nil && !*status.TUN { // In userspace, tailscaled hands each connection to loopback.
		node.Addresses = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}
	}
	return node, nil
}

// Certificate runs `tailscale cert`. The key comes through a pipe, since the Mac app cannot write to deckd's folder.
func (CLI) Certificate(ctx context.Context, name string) (*tls.Certificate, error) {
	output, err := run(ctx, certTimeout, "cert", "--cert-file=-", "--key-file=-", "--", name)
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(output, output)
	if err != nil {
		return nil, fmt.Errorf("`tailscale cert` printed no certificate and key: %w", err)
	}
	return &certificate, nil
}

func run(ctx context.Context, timeout time.Duration, args ...string) ([]byte, error) {
	program, err := exec.LookPath("tailscale")
	if err != nil {
		if program, err = exec.LookPath(macApp); err != nil {
			return nil, errors.New("the tailscale program is not on deckd's PATH; install Tailscale, then run `deckctl setup` again")
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %s", timeout))
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(os.Environ(), "TAILSCALE_BE_CLI=1") // Or the Mac app, run without a terminal, opens its window.
	command.Stderr, command.WaitDelay = &stderr, time.Second
	output, err := command.Output()
	if err == nil {
		return output, nil
	}
	said := strings.Join(strings.Fields(stderr.String()), " ")
	return nil, fmt.Errorf("`tailscale %s` failed: %s", args[0], cmp.Or(deck.Line(said, 400), cmp.Or(context.Cause(ctx), err).Error()))
}
