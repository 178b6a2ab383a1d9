// Package limits tests prices, plan limits and the status line relay from end to end, with the real agents.
package limits
