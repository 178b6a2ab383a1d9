package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	// tick is the unit of times in /proc on every Linux.
	tick        = 10 * time.Millisecond
	burstEvents = 20_000
)

// usage is what a process and its descendants, living and dead, have taken.
type usage struct {
	cpu                 time.Duration
	resident, anonymous float64 // MiB
}

func (u usage) plus(other usage) usage {
	return usage{u.cpu + other.cpu, u.resident + other.resident, u.anonymous + other.anonymous}
}

// usageAlone leaves out the descendants that live.
func usageAlone(pid int) (u usage, err error) {
	dir := fmt.Sprint("/proc/", pid)
	stat, err := os.ReadFile(dir + "/stat")
	if err != nil {
		return u, err
	}
	// Fields 14 to 17 of proc_pid_stat(5). The name before them may hold spaces.
	for _, field := range strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))[11:15] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return u, err
		}
		u.cpu += time.Duration(ticks) * tick
	}
	for name, size := range map[string]*float64{"VmRSS:": &u.resident, "RssAnon:": &u.anonymous} {
		if *size, err = procField(pid, "status", name); err != nil {
			return u, err
		}
		*size /= 1024
	}
	return u, nil
}

func usageOf(pid int) (usage, error) {
	u, err := usageAlone(pid)
	lists, _ := filepath.Glob(fmt.Sprint("/proc/", pid, "/task/*/children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list) // The thread may have ended.
		for field := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(field)
			child, _ := usageOf(pid) // One that ends meanwhile shows in its parent's next reading.
			u = u.plus(child)
		}
	}
	return u, err
}

func procField(pid int, file, name string) (value float64, err error) {
	path := fmt.Sprint("/proc/", pid, "/", file)
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(text), name)
	if _, err := fmt.Sscan(rest, &value); err != nil {
		return 0, fmt.Errorf("%s: %s %w", path, name, err)
	}
	return value, nil
}

// usageAfter waits, then reads deckd's usage and the relay's.
func (b *bench) usageAfter(wait time.Duration, servers [2]server) (usages [2]usage, err error) {
	err = b.sleep(wait)
	for i := 0; err == nil && i < len(servers); i++ {
		usages[i], err = usageOf(servers[i].process.PID)
	}
	return usages, err
}

func measureIdle(b *bench) error {
	deckd, agents, err := b.fleetOf(fleetSize - len(guests))
	if err != nil {
		return err
	}
	if err := b.inLab(deckd.Home, hostGuests); err != nil {
		return err
	}
	relay, err := b.relay()
	if err != nil {
		return err
	}
	servers := [2]server{deckd, relay}
	for _, s := range servers {
		if _, err := b.follow(s); err != nil {
			return err
		}
	}
	before, err := b.usageAfter(b.settle, servers)
	if err != nil {
		return err
	}
	after, err := b.usageAfter(b.idle, servers)
	if err != nil {
		return err
	}
	if err := b.inLab(deckd.Home, awaitGuests); err != nil { // A link that had dropped would have cost nothing.
		return err
	}
	share := func(i int) float64 { return 100 * (after[i].cpu - before[i].cpu).Seconds() / b.idle.Seconds() }
	b.judge(share(0) < 0.1, row{
		fmt.Sprintf("Idle, 100 sessions of %d agents, over %s", 1+len(guests), b.idle), fmt.Sprintf("%.3f%%", share(0)), "under 0.1% of a core",
		fmt.Sprintf("relay %.3f%%; one clock tick %.3f%%", share(1), 100*tick.Seconds()/b.idle.Seconds()),
	})
	b.judgeMemory("", after)

	for i := range burstEvents {
		event := agents[i%len(agents)].next()
		for _, s := range servers {
			if err := b.post(s, event); err != nil {
				return err
			}
		}
	}
	if after, err = b.usageAfter(b.settle, servers); err == nil {
		b.judgeMemory(fmt.Sprintf(", %s after %d events", b.settle, burstEvents), after)
	}
	return err
}

func (b *bench) judgeMemory(when string, usages [2]usage) {
	own, relay := usages[0], usages[1]
	b.judge(own.resident < 40, row{"  resident" + when, mib(own.resident), "under 40 MiB", "relay " + mib(relay.resident)})
	b.judge(own.anonymous < 20, row{"  anonymous" + when, mib(own.anonymous), "under 20 MiB", "relay " + mib(relay.anonymous)})
}
