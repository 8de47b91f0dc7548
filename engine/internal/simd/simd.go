// Package simd holds the innermost loops over columns. Each has a plain Go form and, where it pays,
// one in vector instructions that is chosen by CPU feature and tested equal to the plain one.
package simd
