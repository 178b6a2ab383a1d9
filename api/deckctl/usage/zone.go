package usage

import (
	"os"
	"strings"
)

const systemZone = "/etc/localtime"

// LocalZone returns the name of this process's time zone, which Go only calls Local.
// It is empty where the system's zone has no name; deckd's own then stands for it.
func LocalZone() string {
	zone, set := os.LookupEnv("TZ")
	switch zone = strings.TrimPrefix(zone, ":"); {
	case !set || zone == systemZone:
		target, _ := os.Readlink(systemZone)
		_, name, _ := strings.Cut(target, "/zoneinfo/")
		return name
	case zone == "" || zone == "UTC0":
		return "UTC"
	}
	if _, name, found := strings.Cut(zone, "/zoneinfo/"); found {
		return name
	}
	return zone
}
