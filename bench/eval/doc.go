// Package eval tests episodes, their evidence and their judges from end to end.
package eval
