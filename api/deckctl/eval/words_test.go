package eval

import "testing"

func TestAScoreIsNeverRoundedIntoAHigherBand(t *testing.T) {
	for score, want := range map[float64]string{0: "0.00", 0.497: "0.49", 0.5: "0.50", 0.668: "0.67", 0.7499: "0.74", 0.75: "0.75", 0.999: "1.00"} {
		if got := banded(score); got != want {
			t.Errorf("%v is shown as %s, want %s", score, got, want)
		}
	}
}
