// Package window is the contract between a file format and the scan that filters it.
//
// A format shows its rows through a window of a few thousand. It decodes a column of the window
// only when asked, and only for the rows asked for.
package window

import (
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Reader moves a window over some rows. Columns are numbered as in the list that the reader was opened with.
// A selection holds ascending row numbers within the window, at least one; nil selects every row.
type Reader interface {
	// Advance moves to the next window and returns its size, from 1 to most, or 0 at the end.
	Advance(most int) (int, error)
	// Read returns the selected rows of a column. They are valid until that column is read again or the window moves.
	Read(column int, selection []int32) (*vector.Vector, error)
	// Dictionary returns the values that a column's window is encoded with, or nil.
	// The pointer changes when the values do.
	Dictionary(column int) (*vector.Vector, error)
	// Codes returns the position in the Dictionary of each selected row. NULL is one past its end.
	Codes(column int, selection []int32) ([]int32, error)
	// Summary describes a stretch of a column that covers the window, or is nil. The pointer changes when the stretch does.
	Summary(column int) *Summary
	// Close releases the reader's memory.
	Close()
}

// Summary is what a file says about a stretch of a column without its being read.
type Summary struct {
	// Min and Max, if HasRange, enclose the values that are not NULL. They need not be among them.
	Min, Max types.Value
	HasRange bool
	// NoNulls and OnlyNulls are false when it is not known.
	NoNulls, OnlyNulls bool
}

// Unencoded is embedded by readers that have neither dictionaries nor summaries.
type Unencoded struct{}

// Dictionary implements Reader.
func (Unencoded) Dictionary(int) (*vector.Vector, error) { return nil, nil }

// Codes implements Reader.
func (Unencoded) Codes(int, []int32) ([]int32, error) { return nil, nil }

// Summary implements Reader.
func (Unencoded) Summary(int) *Summary { return nil }
