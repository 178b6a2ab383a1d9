package screen

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Span rounds a duration down to its largest unit, as in 5m.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return strconv.Itoa(int(max(d, 0)/time.Second)) + "s"
	case d < time.Hour:
		return strconv.Itoa(int(d/time.Minute)) + "m"
	case d < 2*day:
		return strconv.Itoa(int(d/time.Hour)) + "h"
	}
	return strconv.Itoa(int(d/day)) + "d"
}

// Compact rounds a count to three digits, as in 1.25M.
func Compact(count int64) string {
	value, unit := float64(count), 0
	for ; value >= 999.5 && unit < 4; unit++ {
		value /= 1000
	}
	return fmt.Sprintf("%.3g%s", value, [...]string{"", "k", "M", "B", "T"}[unit])
}

// Dollars shows cents, and of less than a cent two digits, so that no cost passes for nothing.
func Dollars(usd float64) string {
	decimals := 2
	if usd > 0 && usd < 0.01 {
		decimals = 1 - int(math.Floor(math.Log10(usd)))
	}
	return "$" + strconv.FormatFloat(usd, 'f', decimals, 64)
}
