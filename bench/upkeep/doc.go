// Package upkeep tests retention, pruning, backups and restores through the real programs.
package upkeep
