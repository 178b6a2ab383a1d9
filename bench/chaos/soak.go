//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
)

const soakSamples = 360

var errLeak = errors.New("it is not flat")

// gauge is a metric that must stay flat: it may rise by slack, plus a share of itself.
type gauge struct {
	name, metric       string
	unit, slack, share float64
}

var gauges = []gauge{
	{"resident MiB", "process_resident_memory_bytes", 1 << 20, 0, 0.1},
	{"heap MiB", "go_memstats_heap_alloc_bytes", 1 << 20, 0, 0.1},
	{"goroutines", "go_goroutines", 1, 4, 0},
	{"file handles", "process_open_fds", 1, 3, 0},
}

// soak samples deckd and its hub under the load, in which an agent is killed now and then.
func (r *rig) soak(length time.Duration) error {
	homes := []*lab.Home{r.Home, r.hubHome}
	samples := make([][]map[string]float64, len(homes))
	ticker := time.NewTicker(length / soakSamples)
	defer ticker.Stop()
	for n := range soakSamples {
		select {
		case <-ticker.C:
		case <-r.ctx.Done():
			return r.ctx.Err()
		}
		for i, home := range homes {
			sample, err := r.scrape(home)
			if err != nil {
				return err
			}
			samples[i] = append(samples[i], sample)
		}
		if victim := r.agents[n%len(r.agents)].victim.Load(); victim != nil {
			victim.kill()
		}
		if err := r.serving(); err != nil {
			return err
		}
	}
	var leaks error
	fmt.Fprintf(r.out, "The lower quartile in each sixth of %s\n", length)
	for i, who := range []string{"deckd", "hub"} {
		for _, g := range gauges {
			var series []float64
			for _, sample := range samples[i] {
				series = append(series, sample[g.metric]/g.unit)
			}
			levels, err := g.flat(series)
			fmt.Fprintf(r.out, "%-5s  %-12s  %6.1f\n", who, g.name, levels)
			if err != nil {
				leaks = errors.Join(leaks, fmt.Errorf("%s: %w", who, err))
			}
		}
	}
	return errors.Join(leaks, r.finish())
}

// flat holds the last sixth against the third, since bounded caches fill during the first two.
// The lower quartile passes over garbage and over work that is under way.
func (g gauge) flat(series []float64) (levels []float64, err error) {
	for part := range slices.Chunk(series, len(series)/6) {
		levels = append(levels, slices.Sorted(slices.Values(part))[len(part)/4])
	}
	if before, after := levels[2], levels[5]; before == 0 || after > before+g.slack+before*g.share {
		err = fmt.Errorf("%w: %s went from %.1f to %.1f", errLeak, g.name, before, after)
	}
	return levels, err
}

func (r *rig) scrape(home *lab.Home) (map[string]float64, error) {
	body, err := client.Download(r.ctx, home.Client, ops.Metrics, ops.None{})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	sample, lines := map[string]float64{}, bufio.NewScanner(body)
	for lines.Scan() {
		name, value, _ := strings.Cut(lines.Text(), " ")
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			sample[name] = number
		}
	}
	return sample, lines.Err()
}
