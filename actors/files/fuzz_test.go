package files

import (
	"strings"
	"testing"
)

func FuzzAPageIsNoMedia(f *testing.F) {
	for _, seed := range []string{"<svg>", "\ufeff<?xml?><!-- a --><!DOCTYPE svg><svg>", "<!--", "RIFF0000WEBP"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, head string) {
		if kind := kindOf([]byte(head)); kind.mime == SVG && !strings.Contains(head, "<svg") || kind.mime != "" && !isMediaExtension(kind.extension) {
			t.Errorf("it is taken for %s", kind.mime)
		}
		if kind := kindOf([]byte("<!-- a -->\n<html>" + head)); kind.mime != "" {
			t.Errorf("a page is taken for %s", kind.mime)
		}
	})
}
