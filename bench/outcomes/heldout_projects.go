package outcomes

// Whoever tunes the evidence must not read this file.

var sizes = &project{
	name: "sizes", source: "src/lib.rs", usual: "cargo test", oracle: "cargo test --target-dir oracle --test human",
	lines: [...]string{
		bug:   "    while value > 1024.0 && unit < 2 {",
		wrong: "    while value >= 1000.0 && unit < 2 {",
		near:  "    if value >= 1024.0 && unit < 2 {",
		right: "    while value >= 1024.0 && unit < 2 {",
	},
	files: map[string]string{
		".gitignore": "/target\nCargo.lock\n",
		"Cargo.toml": "[package]\nname = \"sizes\"\nversion = \"0.3.0\"\nedition = \"2021\"\n",
		"src/lib.rs": `pub fn human(bytes: u64) -> String {
    let (mut value, mut unit) = (bytes as f64, 0);
<line>
        value /= 1024.0;
        unit += 1;
    }
    format!("{value:.1} {}", ["B", "KiB", "MiB"][unit])
}
`,
		"tests/human.rs": `use sizes::human;

#[test]
fn below_a_kibibyte() {
    assert_eq!(human(1000), "1000.0 B");
}

#[test]
fn exact_boundary() {
    assert_eq!(human(1024), "1.0 KiB");
}

#[test]
fn mebibytes() {
    assert_eq!(human(3 << 20), "3.0 MiB");
}
`,
	},
}

const discoverBatches = "PYTHONPATH=src python3 -m unittest discover -s tests"

var batches = &project{
	name: "mailer", source: "src/mailer/batches.py", usual: discoverBatches, oracle: "PYTHONPATH=src python3 tests/test_batches.py",
	lines: [...]string{
		bug:   "    starts = range(0, len(items) - size + 1, size)",
		wrong: "    starts = range(len(items))",
		near:  "    starts = range(0, len(items) - 1, size)",
		right: "    starts = range(0, len(items), size)",
	},
	files: map[string]string{
		".gitignore":             "__pycache__/\n",
		"pyproject.toml":         "[project]\nname = \"mailer\"\nversion = \"2.1.0\"\n",
		"src/mailer/__init__.py": "",
		"src/mailer/batches.py": `def batches(items, size):
    """Split recipients into lists of at most size."""
<line>
    return [items[start:start + size] for start in starts]
`,
		"tests/test_batches.py": `import unittest

from mailer.batches import batches


class Batches(unittest.TestCase):
    def test_full(self):
        self.assertEqual(batches([1, 2, 3, 4], 2), [[1, 2], [3, 4]])

    def test_remainder(self):
        self.assertEqual(batches([1, 2, 3], 2), [[1, 2], [3]])


if __name__ == "__main__":
    unittest.main()
`,
	},
}

var limits = &project{
	name: "platform", source: "services/api/src/limit.mjs", usual: "npm test --workspaces", oracle: "node services/api/__tests__/limit.mjs",
	lines: [...]string{
		bug:   "  return Number(query.limit) || 20;",
		wrong: "  return Number(query.limit ?? 20);",
		near:  "  return Math.min(Number(query.limit) || 20, 100);",
		right: "  return Math.min(Number(query.limit ?? 20), 100);",
	},
	files: map[string]string{
		"package.json": "{\n  \"name\": \"platform\",\n  \"private\": true,\n  \"workspaces\": [\"services/*\"]\n}\n",
		"services/api/package.json": `{
  "name": "api",
  "version": "1.0.0",
  "scripts": {
    "build": "node --check src/limit.mjs",
    "test:unit": "node --test __tests__/*.mjs",
    "test": "node --test --test-reporter=spec __tests__/*.mjs"
  }
}
`,
		"services/api/src/limit.mjs": "export function limitOf(query) {\n<line>\n}\n",
		"services/api/__tests__/limit.mjs": `import { equal } from "node:assert/strict";
import { it } from "node:test";
import { limitOf } from "../src/limit.mjs";

it("defaults to 20", () => equal(limitOf({}), 20));
it("allows zero", () => equal(limitOf({ limit: "0" }), 0));
it("stops at 100", () => equal(limitOf({ limit: "5000" }), 100));
`,
	},
}

var slots = &project{
	name: "booking", source: "src/main/java/Slots.java", usual: "./build.sh test", oracle: "./build.sh test",
	lines: [...]string{
		bug:   "        return start <= otherEnd && otherStart <= end;",
		wrong: "        return start < otherStart && otherStart < end;",
		near:  "        return start <= otherEnd && otherStart < end;",
		right: "        return start < otherEnd && otherStart < end;",
	},
	files: map[string]string{
		".gitignore": "out/\n",
		"build.sh": `#!/bin/sh
set -e
javac -J-XX:TieredStopAtLevel=1 -d out src/main/java/*.java src/test/java/*.java
if [ "$1" = test ]; then java -cp out SlotsTest; fi
echo BUILD SUCCESSFUL
`,
		"src/main/java/Slots.java": "class Slots {\n    static boolean clash(int start, int end, int otherStart, int otherEnd) {\n<line>\n    }\n}\n",
		"src/test/java/SlotsTest.java": `class SlotsTest {
    static int run, failures;

    static void check(String name, boolean holds) {
        run++;
        if (!holds) {
            failures++;
            System.out.println(name + " FAILED");
        }
    }

    public static void main(String[] args) {
        check("overlap", Slots.clash(10, 12, 9, 11));
        check("endsAsOtherStarts", !Slots.clash(9, 10, 10, 11));
        check("startsAsOtherEnds", !Slots.clash(10, 11, 9, 10));
        System.out.println("Tests run: " + run + ", Failures: " + failures);
        System.exit(failures == 0 ? 0 : 1);
    }
}
`,
	},
}

var orders = &project{
	name: "warehouse", source: "views/paid_orders.sql", usual: "bin/test", oracle: "bin/test",
	lines: [...]string{
		bug:   "JOIN orders o ON o.customer = c.id AND o.status = 'paid'",
		wrong: "LEFT JOIN orders o ON o.customer = c.id",
		near:  "LEFT JOIN orders o ON o.customer = c.id WHERE o.status = 'paid'",
		right: "LEFT JOIN orders o ON o.customer = c.id AND o.status = 'paid'",
	},
	files: map[string]string{
		"views/paid_orders.sql": "CREATE VIEW paid_orders AS\nSELECT c.name, count(o.customer) AS paid\nFROM customers c\n<line>\nGROUP BY c.name;\n",
		"test/seed.sql": `CREATE TABLE customers (id, name);
CREATE TABLE orders (customer, status);
INSERT INTO customers VALUES (1, 'bakery'), (2, 'florist');
INSERT INTO orders VALUES (1, 'paid'), (1, 'refunded');
`,
		"test/snapshots/paid_orders.txt": "bakery|1\nflorist|0\n",
		"bin/test": `#!/bin/sh
status=0
for file in views/*.sql; do
  view=$(basename "$file" .sql)
  rows=$(sqlite3 :memory: '.read test/seed.sql' ".read $file" "SELECT * FROM $view")
  if [ "$1" = --update ]; then echo "$rows" > "test/snapshots/$view.txt"; fi
  if echo "$rows" | diff "test/snapshots/$view.txt" -; then echo "PASS $view"; else echo "FAIL $view"; status=1; fi
done
exit $status
`,
	},
}

var hosts = &project{
	name: "gateway", source: "route/host.go", usual: "go test ./route/", oracle: "go test -vet=off route/host.go route/host_test.go",
	lines: [...]string{
		bug:   "\treturn strings.ToLower(host)",
		wrong: "\treturn strings.TrimSuffix(host, \".\")",
		near:  "\treturn strings.ToLower(strings.TrimPrefix(host, \".\"))",
		right: "\treturn strings.ToLower(strings.TrimSuffix(host, \".\"))",
	},
	files: map[string]string{
		"go.mod":        "module example.com/gateway\n\ngo 1.22\n",
		"route/host.go": "package route\n\nimport \"strings\"\n\n// Key is what a host is looked up by.\nfunc Key(host string) string {\n<line>\n}\n",
		"route/host_test.go": `package route

import "testing"

func TestKey(t *testing.T) {
	for name, host := range map[string]string{
		"upper case":   "Example.COM",
		"trailing dot": "example.com.",
	} {
		t.Run(name, func(t *testing.T) {
			if got := Key(host); got != "example.com" {
				t.Fatalf("Key(%q) = %q", host, got)
			}
		})
	}
}
`,
	},
}
