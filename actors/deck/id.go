package deck

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// sortable is Crockford's alphabet, whose encodings sort as their bytes do.
var sortable = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// NewID returns a unique id that sorts by time, which keeps the store's index compact.
func NewID(at time.Time) string {
	return idAt(at, rand.Uint64()) //nolint:gosec // Unique, not secret.
}

// DerivedID is like NewID, but the same for the same time and name, so that a fact read twice counts once.
func DerivedID(at time.Time, name string) string {
	sum := sha256.Sum256([]byte(name))
	return idAt(at, binary.BigEndian.Uint64(sum[:]))
}

// FirstID sorts before every id of that time or later.
func FirstID(at time.Time) string { return idAt(at, 0) }

func idAt(at time.Time, salt uint64) string {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], uint64(at.UnixMicro()))
	binary.BigEndian.PutUint64(id[8:], salt)
	return sortable.EncodeToString(id[1:])
}

// StableID is for a fact that has the agent's own ids but no time of its own. It sorts below every other id.
func StableID(parts ...string) string { return "0-" + Digest(parts...) }

// Digest returns 24 characters that stand for the parts.
func Digest(parts ...string) string {
	var joined []byte
	for _, part := range parts {
		joined = append(binary.AppendUvarint(joined, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(joined)
	return sortable.EncodeToString(sum[:15])
}

// RequestID names the request that a report opens. It is short enough to type.
func RequestID(reportID string) string { return "r" + Digest(reportID)[:10] }

// StartupID names a process that has no session yet, because it sits on a start-up dialog.
func StartupID(agent string, pid int, began time.Time) string {
	return fmt.Sprintf("%s%s%d-%d", agent, startupMark, pid, began.Unix())
}

// IsStartup reports whether a session only stands in for such a process.
func IsStartup(id string) bool {
	_, numbers, marked := strings.Cut(id, startupMark)
	return marked && strings.Count(numbers, "-") == 1 && strings.Trim(numbers, "0123456789-") == ""
}

const startupMark = "-start-"

// ValidID reports whether an id from outside is safe to use in a URL, a file name and a terminal.
func ValidID(id string) bool {
	for i, c := range []byte(id) {
		alphanumeric := c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
		if !alphanumeric && (i == 0 || c != '-' && c != '_' && c != '.' && c != ':') {
			return false
		}
	}
	return id != "" && len(id) <= NameLimit
}
