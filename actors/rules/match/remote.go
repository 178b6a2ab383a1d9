package match

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"deckd/actors/deck"
)

var (
	hostPattern = regexp.MustCompile(`^(\*|(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)(?::(\d{1,5}))?$`)
	// plainURL leaves out all on which parsers disagree, such as a user's name, backslashes and escapes in the host.
	plainURL = regexp.MustCompile(`^https?://([a-z0-9_-]+(?:\.[a-z0-9_-]+)*)(?::(\d{1,5}))?(?:$|[/?#])`)
	notName  = regexp.MustCompile(`[^A-Za-z0-9*]`)
)

func parseHost(text string) ([]string, error) {
	found := hostPattern.FindStringSubmatch(strings.ToLower(text))
	if found == nil {
		return nil, errors.New("write a host such as go.dev, *.github.com or localhost:3000, with no scheme or path")
	}
	return []string{starred(found[1]), found[2]}, nil
}

// Host returns the host of a URL, with its port if it names one, or "" if that is not beyond doubt.
func Host(address string) string {
	found := plainURL.FindStringSubmatch(strings.ToLower(address))
	if found == nil || !printable(address, "") {
		return ""
	}
	return strings.TrimSuffix(found[1]+":"+found[2], ":")
}

func (p Pattern) coversURL(address string) bool {
	host, port, _ := strings.Cut(Host(address), ":")
	return host != "" && glob(p.parts[0], host) && port == p.parts[1]
}

var browserly = strings.NewReplacer(`\`, "/", "\t", "", "\n", "", "\r", "", "。", ".")

// hostsIn reads a URL as a browser would and as curl would. Each host comes with its port.
func hostsIn(address string) (hosts [][2]string) {
	for _, text := range []string{address, browserly.Replace(address)} {
		text = strings.ToLower(strings.TrimSpace(text))
		if _, rest, found := strings.Cut(text, ":/"); found {
			text = rest
		} else {
			text = strings.TrimPrefix(strings.TrimPrefix(text, "https:"), "http:")
		}
		text = strings.TrimLeft(text, "/")
		text = text[:strings.IndexAny(text+"/", "/?#")]
		text = text[strings.LastIndexByte(text, '@')+1:]
		if decoded, err := url.PathUnescape(text); err == nil {
			text = strings.ToLower(decoded)
		}
		host, port, _ := strings.Cut(text, ":")
		hosts = append(hosts, [2]string{strings.TrimRight(host, "."), strings.TrimLeft(port, "0")})
	}
	return hosts
}

func (p Pattern) catchesHost(host [2]string) bool {
	port := p.parts[1]
	return (glob(p.parts[0], host[0]) || strings.HasSuffix(host[0], "."+p.parts[0])) &&
		(port == "" || port == host[1] || host[1] == "" && (port == "80" || port == "443"))
}

func parseTool(text string) ([]string, error) {
	if server, tool, found := strings.Cut(text, "/"); !found || server == "" || tool == "" {
		return nil, errors.New("write mcp:SERVER/TOOL, or mcp:SERVER/* for all of a server's tools")
	}
	parts := toolParts(text)
	return []string{starred(parts[0]), starred(parts[1])}, nil
}

// toolParts spells SERVER/TOOL one way, since each agent replaces other characters in such names.
func toolParts(text string) [2]string {
	server, tool, _ := strings.Cut(deck.Clip(text, MaxPattern), "/")
	return [2]string{notName.ReplaceAllString(server, "_"), notName.ReplaceAllString(tool, "_")}
}

func (p Pattern) coversTool(parts [2]string) bool {
	return glob(p.parts[0], parts[0]) && glob(p.parts[1], parts[1])
}

func (p Pattern) catchesTool(parts [2]string) bool {
	return glob(strings.ToLower(p.parts[0]), strings.ToLower(parts[0])) && glob(strings.ToLower(p.parts[1]), strings.ToLower(parts[1]))
}
