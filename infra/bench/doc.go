// Package bench measures Tingting in the shape that is deployed: the built
// binaries, a Postgres with stock durability, TLS and SCRAM, and a proxy between
// them that counts round trips and adds delay. docs/contributor/performance.md gives each method.
//
// It is written as a test, to share the tests' stand-ins. It fails if the work
// that it timed was not done, and never because a figure is short. It is a module
// of its own, so that River is no dependency of the product.
package bench
