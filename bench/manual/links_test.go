package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"deckd/bench/lab"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// links lists the page's relative links, each from the top of the checkout.
func (p page) links() (targets []string) {
	for _, match := range link.FindAllStringSubmatch(span.ReplaceAllString(p.prose, ""), -1) {
		switch target := match[1]; {
		case strings.HasPrefix(target, "#"):
			targets = append(targets, p.name+target)
		case !strings.Contains(target, "://"):
			targets = append(targets, path.Join(path.Dir(p.name), target))
		}
	}
	return targets
}

func TestEveryLinkLeadsToAFileAndItsHeading(t *testing.T) {
	t.Parallel()
	pages, anchors, count := allPages(t), map[string]bool{}, 0
	for _, p := range pages {
		for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
			anchors[p.name+"#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")] = true
		}
	}
	for _, p := range pages {
		for _, target := range p.links() {
			count++
			if _, err := os.Stat(filepath.Join(lab.Root(), target)); err != nil && !anchors[target] {
				t.Errorf("%s links to %s, which is not there", p.name, target)
			}
		}
	}
	wantChecked(t, count, 300, "links")
}

func TestTheIndexHasEveryPage(t *testing.T) {
	t.Parallel()
	listed := map[string]bool{"docs/README.md": true}
	for _, target := range readPage(t, "docs/README.md").links() {
		listed[target] = true
	}
	for _, p := range allPages(t) {
		if path.Dir(p.name) == "docs" && !listed[p.name] {
			t.Errorf("docs/README.md does not link to %s", p.name)
		}
	}
}
