package corpus

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func written(t *testing.T, seed uint64) (*Truth, map[string][]byte) {
	dir, files := t.TempDir(), map[string][]byte{}
	truth, err := Write(dir, 3e6, seed)
	if err == nil {
		err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path[len(dir):]], err = os.ReadFile(path)
			}
			return err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return truth, files
}

func TestASeedGivesTheSameBytesAndTheirTrueTotals(t *testing.T) {
	truth, files := written(t, 7)
	if again, same := written(t, 7); !reflect.DeepEqual(truth, again) || !maps.EqualFunc(files, same, bytes.Equal) {
		t.Error("one seed gave two corpora")
	}
	var size, output int64
	torn, outputs := 0, map[string]int64{}
	for _, file := range files {
		size += int64(len(file))
		for line := range bytes.Lines(file) {
			var row struct {
				Message struct {
					ID    string
					Usage struct {
						Output int64 `json:"output_tokens"`
					}
				}
			}
			if json.Unmarshal(line, &row) != nil {
				torn++
			} else if m := row.Message; m.Usage.Output > outputs[m.ID] {
				output, outputs[m.ID] = output+m.Usage.Output-outputs[m.ID], m.Usage.Output
			}
		}
	}
	got := []int64{size, int64(len(files)), int64(torn), int64(len(outputs)), output}
	if want := []int64{truth.Bytes, int64(truth.Files), int64(truth.Torn), truth.Total.Responses, truth.Total.Output}; !reflect.DeepEqual(got, want) {
		t.Errorf("bytes, files, torn lines, responses and output tokens are %d, and the truth says %d", got, want)
	}
}
