package outcomes

var slug = &project{
	name: "site", source: "packages/slug/index.js", usual: "npm --prefix packages/slug run verify", oracle: "node packages/slug/slug.spec.js",
	lines: [...]string{
		bug:   `  const dashed = title.toLowerCase().replace(" ", "-");`,
		wrong: `  const dashed = title.toLowerCase().replaceAll(" ", "-");`,
		near:  `  const dashed = title.toLowerCase().replace(/[^a-z]+/g, "-");`,
		right: `  const dashed = title.toLowerCase().replace(/[^a-z0-9]+/g, "-");`,
	},
	files: map[string]string{
		"packages/slug/package.json": `{
  "name": "slug",
  "scripts": {
    "verify": "node --test --test-reporter=spec slug.spec.js"
  }
}
`,
		"packages/slug/index.js": `module.exports = function slug(title) {
<line>
  return dashed.replace(/^-|-$/g, "");
};
`,
		"packages/slug/slug.spec.js": `const assert = require("node:assert");
const { describe, it } = require("node:test");
const slug = require("./index.js");

describe("slug", () => {
  it("joins two words", () => {
    assert.strictEqual(slug("Hello World"), "hello-world");
  });
  it("drops punctuation and keeps digits", () => {
    assert.strictEqual(slug("Top 10 tips, really!"), "top-10-tips-really");
  });
});
`,
	},
}

var backoff = &project{
	name: "fetcher", source: "internal/backoff/backoff.go", usual: "make ci", oracle: "go test -vet=off internal/backoff/backoff.go internal/backoff/backoff_test.go",
	lines: [...]string{
		bug:   "\treturn 1 << attempt",
		wrong: "\treturn max(1<<attempt, limit)",
		near:  "\treturn (1 << attempt) % limit",
		right: "\treturn min(1<<attempt, limit)",
	},
	files: map[string]string{
		"go.mod":   "module example.com/fetcher\n\ngo 1.22\n",
		"Makefile": ".PHONY: ci\n\nci:\n\t@go build ./...\n\t@go test -count=1 ./...\n",
		"internal/backoff/backoff.go": `// Package backoff spaces retries.
package backoff

const limit = 30

// Seconds is the wait before an attempt.
func Seconds(attempt int) int {
<line>
}
`,
		"internal/backoff/backoff_test.go": `package backoff

import "testing"

func TestSeconds(t *testing.T) {
	for _, c := range []struct{ attempt, want int }{
		{0, 1},
		{3, 8},
		{6, 30},
	} {
		if got := Seconds(c.attempt); got != c.want {
			t.Errorf("Seconds(%d) = %d, want %d", c.attempt, got, c.want)
		}
	}
}
`,
	},
}

var stats = &project{
	name: "stats", source: "stats.py", usual: "scripts/validate.sh", oracle: "python3 stats_test.py",
	lines: [...]string{
		bug:   "    return ordered[middle]",
		wrong: "    return ordered[middle - 1]",
		near:  "    return (ordered[middle] + ordered[~middle]) // 2",
		right: "    return (ordered[middle] + ordered[~middle]) / 2",
	},
	files: map[string]string{
		".gitignore":          "__pycache__/\n",
		"scripts/validate.sh": "#!/bin/sh\nset -e\npython3 -m py_compile stats.py\npython3 -m unittest discover -p '*_test.py'\n",
		"stats.py": `def median(values):
    ordered = sorted(values)
    middle = len(ordered) // 2
<line>
`,
		"stats_test.py": `import unittest

import stats


class Median(unittest.TestCase):
    def test_odd(self):
        self.assertEqual(stats.median([5, 1, 3]), 3)

    def test_even(self):
        self.assertAlmostEqual(stats.median([4, 1, 3, 2]), 2.5)


if __name__ == "__main__":
    unittest.main()
`,
	},
}

var trim = &project{
	name: "trim", source: "lib/Trim.pm", usual: "prove -l", oracle: "perl -Ilib t/trim.t",
	lines: [...]string{
		bug:   `    $text =~ s/^\s+//;`,
		wrong: `    $text =~ s/\s+//g;`,
		near:  `    $text =~ s/^\s+|\s+$//;`,
		right: `    $text =~ s/^\s+|\s+$//g;`,
	},
	files: map[string]string{
		"lib/Trim.pm": `package Trim;
use strict;

sub trim {
    my ($text) = @_;
<line>
    return $text;
}

1;
`,
		"t/trim.t": `use strict;
use Test::More;
use Trim;

is(Trim::trim("  a"), "a", "left");
is(Trim::trim(" a b "), "a b", "both ends");
done_testing;
`,
	},
}

var leap = &project{
	name: "calendar", source: "leap.c", usual: "make test", oracle: "cc -o oracle leap.c tests/leap_check.c && ./oracle",
	lines: [...]string{
		bug:   "    return year % 4 == 0;",
		wrong: "    return year % 400 == 0;",
		near:  "    return year % 4 == 0 && year % 100 != 0;",
		right: "    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);",
	},
	files: map[string]string{
		".gitignore": "leap_check\n",
		"Makefile":   "CFLAGS = -Wall\n\n.PHONY: test\ntest:\n\t$(CC) $(CFLAGS) -o leap_check leap.c tests/leap_check.c\n\t./leap_check\n",
		"leap.c":     "int is_leap(int year)\n{\n<line>\n}\n",
		"tests/leap_check.c": `#include <assert.h>
#include <stdio.h>

int is_leap(int year);

int main(void)
{
    assert(is_leap(2024));
    assert(!is_leap(1900));
    assert(is_leap(2000));
    puts("all good");
    return 0;
}
`,
	},
}
