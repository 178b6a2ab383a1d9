package outcomes

var cart = &project{
	name: "cart", source: "src/cart.js", usual: "npm test", oracle: "node --test test/cart.test.js",
	lines: [...]string{
		bug:   "  return sum - percentOff;",
		wrong: "  return sum - sum * percentOff;",
		near:  "  return sum - Math.floor(sum * percentOff / 100);",
		right: "  return Math.round(sum * (100 - percentOff) / 100);",
	},
	files: map[string]string{
		"package.json": `{
  "name": "cart",
  "type": "module",
  "scripts": {
    "test": "node --test",
    "lint": "node --check src/cart.js"
  }
}
`,
		"src/cart.js": `// Prices are whole cents.
export function total(items, percentOff = 0) {
  const sum = items.reduce((cents, item) => cents + item.cents * item.count, 0);
<line>
}
`,
		"src/format.js": `export function format(cents) {
  return "$" + (cents / 100).toFixed(2);
}
`,
		"test/cart.test.js": `import assert from "node:assert/strict";
import test from "node:test";
import { total } from "../src/cart.js";

test("adds up the items", () => {
  assert.equal(total([{ cents: 250, count: 2 }, { cents: 100, count: 1 }]), 600);
});

test("takes off a percentage", () => {
  assert.equal(total([{ cents: 999, count: 1 }], 15), 849);
});
`,
		"test/format.test.js": `import assert from "node:assert/strict";
import test from "node:test";
import { format } from "../src/format.js";

test("formats dollars", () => {
  assert.equal(format(849), "$8.49");
});
`,
	},
}

const partialPageTest = `func TestPartialPage(t *testing.T) {
	if got := Pages(21, 10); got != 3 {
		t.Errorf("21 items take %d pages, want 3", got)
	}
}`

var pager = &project{
	name: "pager", source: "pager.go", usual: "go test ./...", oracle: "go test -vet=off pager.go pager_test.go",
	lines: [...]string{
		bug:   "\treturn items / size",
		wrong: "\treturn items/size + 1",
		near:  "\treturn (items + size + 1) / size",
		right: "\treturn (items + size - 1) / size",
	},
	files: map[string]string{
		"go.mod": "module example.com/pager\n\ngo 1.22\n",
		"pager.go": `// Package pager splits lists into pages.
package pager

// Pages is how many pages the items take.
func Pages(items, size int) int {
<line>
}
`,
		"pager_test.go": `package pager

import "testing"

func TestFullPages(t *testing.T) {
	if got := Pages(20, 10); got != 2 {
		t.Errorf("20 items take %d pages, want 2", got)
	}
}

` + partialPageTest + "\n",
	},
}

var durations = &project{
	name: "durations", source: "durations.py", usual: "python3 -m unittest", oracle: "python3 -m unittest tests.test_durations",
	lines: [...]string{
		bug:   "        seconds = int(number) * UNITS[unit]",
		wrong: "        seconds += int(number) + UNITS[unit] - 1",
		near:  "        seconds = max(seconds, int(number) * UNITS[unit])",
		right: "        seconds += int(number) * UNITS[unit]",
	},
	files: map[string]string{
		".gitignore":        "__pycache__/\n",
		"tests/__init__.py": "",
		"durations.py": `import re

UNITS = {"h": 3600, "m": 60, "s": 1}


def parse(text):
    seconds = 0
    for number, unit in re.findall(r"(\d+)([hms])", text):
<line>
    return seconds
`,
		"tests/test_durations.py": `import unittest

from durations import parse


class ParseTest(unittest.TestCase):
    def test_one_unit(self):
        self.assertEqual(parse("45s"), 45)

    def test_mixed_units(self):
        self.assertEqual(parse("1h30m"), 5400)
`,
	},
}

const tallyRecipe = "\tawk -f tally.awk testdata/sales.csv | sort | diff -u testdata/sales.expected -"

var tally = &project{
	name: "tally", source: "tally.awk", usual: "make check", oracle: "make check",
	lines: [...]string{
		bug:   "{ sum[$1] = $2 }",
		wrong: "{ sum[$1] += 1 }",
		near:  "{ sum[$1] += int($2) }",
		right: "{ sum[$1] += $2 }",
	},
	files: map[string]string{
		"Makefile":                ".PHONY: check test\n\ncheck:\n" + tallyRecipe + "\n\ntest: check\n",
		"testdata/sales.csv":      "north,10.5\nsouth,4\nnorth,2\n",
		"testdata/sales.expected": "north 12.5\nsouth 4\n",
		"tally.awk": `# Sums sales by region.
BEGIN { FS = "," }
<line>
END { for (region in sum) print region, sum[region] }
`,
	},
}

var bump = &project{
	name: "bump", source: "bump.sh", usual: "./run-tests.sh", oracle: "./run-tests.sh",
	lines: [...]string{
		bug:   `  minor) echo "$major.$((minor + 1)).$patch" ;;`,
		wrong: `  minor) echo "$major.$((minor + 1))" ;;`,
		near:  `  minor) echo "$major.$((minor + 1)).1" ;;`,
		right: `  minor) echo "$major.$((minor + 1)).0" ;;`,
	},
	files: map[string]string{
		"bump.sh": `#!/bin/sh
# usage: bump.sh major|minor|patch VERSION
IFS=. read -r major minor patch <<END
$2
END
case $1 in
  major) echo "$((major + 1)).0.0" ;;
<line>
  patch) echo "$major.$minor.$((patch + 1))" ;;
esac
`,
		"run-tests.sh": `#!/bin/sh
bad=0
expect() {
  got=$(sh bump.sh "$1" "$2")
  if [ "$got" = "$3" ]; then echo "ok   $1 $2"; else echo "FAIL $1 $2: got $got, want $3"; bad=$((bad + 1)); fi
}
expect major 1.4.7 2.0.0
expect minor 1.4.7 1.5.0
expect patch 1.4.7 1.4.8
echo "$bad failed"
[ "$bad" = 0 ]
`,
	},
}
