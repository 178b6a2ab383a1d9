// Package release tests what a release ships, and that it opens the stores of earlier ones.
package release
