package screen

import (
	"encoding/csv"
	"strings"
)

// CSV prints records for a spreadsheet. A cell that would run as a formula gets the apostrophe that marks text.
func (p *Printer) CSV(records [][]string) error {
	for _, record := range records {
		for i, cell := range record {
			record[i] = Clean(cell)
			if strings.IndexAny(strings.TrimSpace(record[i]), "=+-@＝＋－＠") == 0 {
				record[i] = "'" + record[i]
			}
		}
	}
	return csv.NewWriter(p.out).WriteAll(records)
}
