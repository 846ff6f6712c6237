// Package release holds today's program to what the first release printed, stored and sent. It has only tests.
package release
