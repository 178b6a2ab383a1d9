package access

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"
)

// maxVouchers bounds each kind of voucher; past it the oldest stops working.
const maxVouchers = 1024

type voucher[T any] struct {
	hash    string
	expires time.Time
	value   T
}

// vouchers are secrets that work briefly. They live only in memory.
type vouchers[T any] struct {
	mu     sync.Mutex
	issued []voucher[T]
}

func (v *vouchers[T]) issue(value T, life time.Duration) (secret string, expires time.Time) {
	secret, expires = rand.Text(), time.Now().Add(life).UTC()
	v.mu.Lock()
	defer v.mu.Unlock()
	v.issued = append(v.issued[max(0, len(v.issued)+1-maxVouchers):], voucher[T]{hash(secret), expires, value})
	return secret, expires
}

func (v *vouchers[T]) redeem(secret string) (value T, ok bool) { return v.find(secret, true) }

func (v *vouchers[T]) find(secret string, useUp bool) (value T, ok bool) {
	presented := hash(secret)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.issued = slices.DeleteFunc(v.issued, func(issued voucher[T]) bool {
		expired := time.Now().After(issued.expires)
		if !expired && issued.hash == presented {
			value, ok = issued.value, true
		}
		return expired || useUp && issued.hash == presented
	})
	return value, ok
}
