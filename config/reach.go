package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// TLS says how deckd serves once it is exposed.
type TLS struct {
	// Address, if it is valid, is where `expose lan` listens in place of the machine's private addresses.
	Address netip.Addr
	// A port of zero is any that is free.
	Port, PanelPort uint16
	// Name is what the user's DNS calls this machine.
	Name string
	// Cert and Key are the files of the user's own certificate. Without Key, Cert holds both.
	Cert, Key string
}

func reachSettings() []setting {
	return []setting{
		{"loopback", "false", choose(func(c *Config, value string) { c.Loopback = value == "true" }, "true", "false")},
		{"local", "false", choose(func(c *Config, value string) { c.Local = value == "true" }, "true", "false")},
		{"public_url", "", setPublicURL},
		{"tls.address", "", setTLSAddress},
		{"tls.port", "7421", func(c *Config, value string) error { return setPort(&c.TLS.Port, value) }},
		{"tls.panel_port", "7422", setPanelPort},
		{"tls.name", "", setTLSName},
		{"tls.cert", "", func(c *Config, value string) error { return setFile(c, &c.TLS.Cert, value) }},
		{"tls.key", "", setTLSKey},
	}
}

// isHostName is true of a lower-case name in DNS, and false of an address.
func isHostName(name string) bool {
	matched, _ := regexp.MatchString(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`, name)
	return matched && len(name) <= 253
}

// setPublicURL spells the URL as a browser does in its Origin header.
func setPublicURL(c *Config, value string) error {
	if value == "" {
		return nil
	}
	public, err := url.Parse(value)
	if err != nil || public.User != nil || public.Host == "" || public.Scheme != "https" && public.Scheme != "http" {
		return errors.New("must be a URL such as https://deck.example.com, without a user or password")
	}
	name := strings.ToLower(public.Hostname())
	address, notAddress := netip.ParseAddr(name)
	port, notPort := strconv.ParseUint(public.Port(), 10, 16)
	switch {
	case strings.Trim(public.Path, "/") != "" || public.RawQuery != "" || public.Fragment != "":
		return fmt.Errorf("is %q, but deckd cannot live under a path, where other pages of that host could read its token; give it a host name or a port of its own", value)
	case notAddress != nil && !isHostName(name) || public.Port() != "" && (notPort != nil || port == 0):
		return fmt.Errorf("is %q, whose host or port is not valid; write an international name in its xn-- form", value)
	case public.Scheme == "http" && !address.IsLoopback() && !strings.HasSuffix("."+name, ".localhost"):
		return fmt.Errorf("is %q, which would send tokens over the network unencrypted; use https://", value)
	case address.Is6():
		name = "[" + address.String() + "]"
	}
	c.PublicURL = public.Scheme + "://" + name
	if port != 0 && port != map[string]uint64{"http": 80, "https": 443}[public.Scheme] {
		c.PublicURL += ":" + strconv.FormatUint(port, 10)
	}
	return nil
}

func setTLSAddress(c *Config, value string) error {
	address, err := netip.ParseAddr(value)
	if value != "" && (err != nil || address.IsUnspecified() || address.IsMulticast() || address.Zone() != "") {
		return fmt.Errorf("is %q; use one address of this machine, such as 192.168.1.20, or leave it out for all its private ones", value)
	}
	c.TLS.Address = address.Unmap()
	return nil
}

func setPort(port *uint16, value string) error {
	number, err := strconv.ParseUint(value, 10, 16)
	if err != nil {
		return fmt.Errorf("is %q; use a port up to 65535, or 0 for any", value)
	}
	*port = uint16(number)
	return nil
}

func setPanelPort(c *Config, value string) error {
	err := setPort(&c.TLS.PanelPort, value)
	if err == nil && c.TLS.PanelPort != 0 && c.TLS.PanelPort == c.TLS.Port {
		return fmt.Errorf("is %s, as tls.port is; panels need a port of their own", value)
	}
	return err
}

// setTLSName wants a dot: a certificate authority for "dev" would cover every site under .dev.
func setTLSName(c *Config, value string) error {
	c.TLS.Name = strings.ToLower(strings.TrimSuffix(value, "."))
	if value != "" && (!isHostName(c.TLS.Name) || !strings.Contains(c.TLS.Name, ".")) {
		return fmt.Errorf("is %q; use a full host name such as deck.home.arpa", value)
	}
	return nil
}

func setTLSKey(c *Config, value string) error {
	if value != "" && c.TLS.Cert == "" {
		return errors.New("is set without tls.cert; name the certificate's file too")
	}
	return setFile(c, &c.TLS.Key, value)
}

// setFile takes a relative path from the config's folder, since a service starts elsewhere.
func setFile(c *Config, file *string, value string) (err error) {
	base := c.Paths.Config
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		value = rest
		base, err = os.UserHomeDir()
	}
	if *file = value; value != "" && !filepath.IsAbs(value) {
		*file = filepath.Join(base, value)
	}
	return err
}
