package schema_test

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"deckd/api/schema"
)

func TestPageTypesAreCurrent(t *testing.T) {
	committed, err := os.ReadFile("../web/src/api/schema.gen.ts")
	if err != nil || !bytes.Equal(committed, schema.TypeScript()) {
		t.Fatalf("run `make generate` (%v)", err)
	}
}

func TestEveryReferenceIsDefined(t *testing.T) {
	text, err := schema.OpenAPI()
	var document struct {
		Components struct{ Schemas map[string]any }
	}
	if err != nil || json.Unmarshal(text, &document) != nil {
		t.Fatal(err)
	}
	references := regexp.MustCompile(`#/components/schemas/(\w+)`).FindAllSubmatch(text, -1)
	if len(references) == 0 {
		t.Fatal("the document has no references")
	}
	for _, reference := range references {
		if document.Components.Schemas[string(reference[1])] == nil {
			t.Errorf("%s is not defined", reference[1])
		}
	}
}
