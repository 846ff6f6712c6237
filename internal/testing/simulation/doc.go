// Package simulation runs the real reconcilers under seeded faults, and checks them against a model of what must hold.
// It is all tests; docs/faults.md describes it.
package simulation
