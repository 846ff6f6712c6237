// Package rows holds tidegate to what happens to documents and rows. Each seed makes a random collection, fills it
// with documents whose values can be traced, and has the operator apply random manifests to real PostgreSQL tables.
package rows
