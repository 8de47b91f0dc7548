package parquet

import (
	"errors"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/source/internal/recycle"
	"github.com/aqebench/aqebench/engine/vector"
)

// flatReader reads a column that has one value or NULL a row. A window never crosses the end of one of its pages,
// so that strings can point into the page.
type flatReader struct {
	chunkReader
	// rowLimit, if positive, is the most rows that are expected to be read.
	rowLimit int
	// The window is the page's rows [first, first+size). The decoders, if loaded, stand at row decoded.
	first, size, decoded int
	loaded               bool
	// pageHasLevels is false if no row of the page is NULL, and windowHasNulls if none of the window is.
	pageHasLevels, windowHasNulls bool
	presence                      presence
	selected, nullCodes           []int32
}

func (r *flatReader) start(c *chunk, _ int64) {
	r.chunkReader.start(c)
	r.first, r.size, r.header.values = 0, 0, 0
}

func (r *flatReader) close() {
	r.chunkReader.close()
	r.presence.close()
	recycle.Release(&r.selected)
	recycle.Release(&r.nullCodes)
}

func (r *flatReader) leave() (room int, err error) {
	if r.first, r.size = r.first+r.size, 0; r.first == int(r.header.values) {
		r.first, r.loaded = 0, false
		err = r.nextPage()
	}
	return int(r.header.values) - r.first, err
}

func (r *flatReader) enter(size int) { r.size = size }

// prepare brings the window's levels and values to hand.
func (r *flatReader) prepare() error {
	if r.loaded && r.decoded == r.first+r.size {
		return nil
	}
	err := r.decodeWindow()
	if r.rowLimit > 0 && errors.Is(err, errShortPage) {
		r.rowLimit, r.loaded = 0, false
		return r.decodeWindow()
	}
	return err
}

func (r *flatReader) decodeWindow() error {
	if !r.loaded {
		if err := r.load(r.wantedBytes()); err != nil {
			return err
		}
		r.loaded, r.decoded = true, 0
		r.pageHasLevels = r.column.definedAt > 0 && !r.definitions.repeats(1, int(r.header.values))
	}
	for r.decoded < r.first {
		values, err := r.countValues(r.first - r.decoded)
		if err == nil {
			err = r.skip(values)
		}
		if err != nil {
			return err
		}
	}
	values := r.size
	if r.pageHasLevels {
		if err := r.presence.read(&r.definitions, r.size); err != nil {
			return err
		}
		r.presence.locate(1)
		values = r.presence.values
	}
	r.decoded, r.windowHasNulls = r.first+r.size, values < r.size
	if values == 0 {
		return nil
	}
	return r.take(values)
}

// wantedBytes guesses generously how much of the page the rowLimit needs.
func (r *flatReader) wantedBytes() int64 {
	h := &r.header
	if r.rowLimit == 0 || h.encoding != encodingPlain && !r.coded {
		return h.size
	}
	return h.values/8 + 2*h.size/h.values*int64(r.first+r.rowLimit) + 2*int64(r.first+r.rowLimit)
}

// countValues moves the levels over some of the next rows, and returns how many of those are not NULL.
func (r *flatReader) countValues(rows int) (int, error) {
	if !r.pageHasLevels {
		r.decoded += rows
		return rows, nil
	}
	rows = min(rows, skipStep)
	r.decoded += rows
	err := r.presence.read(&r.definitions, rows)
	r.presence.locate(1)
	return r.presence.values, err
}

// positions returns where the selected rows of a window with NULLs stand among its values.
func (r *flatReader) positions(selection []int32) []int32 {
	if selection == nil {
		return r.presence.positions
	}
	simd.PickInt32(recycle.Resize(&r.selected, len(selection)), r.presence.positions, selection)
	return r.selected
}

func (r *flatReader) read(selection []int32) (*vector.Vector, error) {
	if err := r.prepare(); err != nil {
		return nil, err
	}
	if !r.windowHasNulls {
		return r.valuesAt(selection)
	}
	positions := r.positions(selection)
	if r.presence.values == 0 {
		return r.nulls(r.column.Type, len(positions)), nil
	}
	v, err := r.valuesAt(positions)
	if err != nil {
		return nil, err
	}
	if selection == nil {
		v.Nulls = r.presence.nulls
	} else {
		vector.Gather(r.out.AddNulls(), r.presence.nulls, selection)
	}
	return v, nil
}

func (r *flatReader) readCodes(selection []int32) ([]int32, error) {
	if err := r.prepare(); err != nil {
		return nil, err
	}
	if !r.windowHasNulls {
		return r.codesAt(selection), nil
	}
	dictionary, err := r.entries()
	if err != nil {
		return nil, err
	}
	positions, nulls, null := r.positions(selection), r.presence.nulls, int32(dictionary.Len())
	codes := recycle.Resize(&r.nullCodes, len(positions))
	if r.presence.values > 0 {
		simd.PickInt32(codes, r.codes, positions)
	}
	for i, code := range codes {
		if nulls[positionOf(selection, i)] {
			code = null
		}
		codes[i] = code
	}
	return codes, nil
}
