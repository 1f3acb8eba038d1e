// Package bench holds the benchmarks and endurance runs that need only this
// repository. Their upstreams are simulated, on loopback. docs/performance.md
// has the commands and the figures.
package bench
