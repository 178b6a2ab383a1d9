// Package carry tests a conversation's files, and takes conversations of the real agents from one home to another.
package carry
