//go:build unix

// Package cputime lets a benchmark report CPU time, which other work on the machine disturbs less than the clock.
package cputime

import (
	"syscall"
	"testing"
	"time"
)

// Measure loops over work, and reports cpu-s/op.
func Measure(b *testing.B, work func()) {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	for b.Loop() {
		work()
	}
	b.ReportMetric((used()-before).Seconds()/float64(b.N), "cpu-s/op")
}
