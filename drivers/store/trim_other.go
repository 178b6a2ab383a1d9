//go:build !linux || !(amd64 || arm64)

package store

func trimAllocator() error { return nil }
