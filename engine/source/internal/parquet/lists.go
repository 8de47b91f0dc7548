package parquet

import (
	"fmt"
	"math"

	"github.com/aqebench/aqebench/engine/source/internal/recycle"
	"github.com/aqebench/aqebench/engine/vector"
)

// maxListLevels bounds the memory of one chunk of lists, whose levels can take almost no room in the file.
const maxListLevels = 1 << 28

// listReader reads a column of lists. A list may cross pages, so it assembles a whole chunk when a row is first asked for.
type listReader struct {
	chunkReader
	rows, levelsLeft int64
	first, size      int
	// depths holds the lists, then their elements, and so on. It is nil until the chunk is assembled.
	depths   []*vector.Vector
	repeats  []int32
	presence presence
	view     vector.Vector
}

func (r *listReader) start(c *chunk, rows int64) {
	r.chunkReader.start(c)
	r.rows, r.levelsLeft, r.first, r.size, r.depths = rows, c.values, 0, 0, nil
}

func (r *listReader) close() {
	r.chunkReader.close()
	r.presence.close()
	recycle.Release(&r.repeats)
}

func (r *listReader) leave() (int, error) {
	r.first, r.size = r.first+r.size, 0
	return math.MaxInt, nil
}

func (r *listReader) enter(size int) { r.size = size }

func (r *listReader) read(selection []int32) (*vector.Vector, error) {
	if r.depths == nil {
		if err := r.assemble(); err != nil {
			return nil, err
		}
	}
	if r.view = r.depths[0].Slice(r.first, r.first+r.size); selection == nil {
		return &r.view, nil
	}
	return r.out.Take(&r.view, selection), nil
}

func (r *listReader) assemble() error {
	if r.levelsLeft > maxListLevels {
		return fmt.Errorf("%d list elements in one row group are over the limit of %d", r.levelsLeft, maxListLevels)
	}
	for v := vector.New(r.column.Type); v != nil; v = v.Elems {
		r.depths = append(r.depths, v)
	}
	for r.levelsLeft > 0 {
		if err := r.nextPage(); err != nil {
			return err
		}
		if r.levelsLeft -= r.header.values; r.levelsLeft < 0 {
			break
		}
		err := r.load(r.header.size)
		for left := int(r.header.values); left > 0 && err == nil; left -= skipStep {
			err = r.addLevels(min(left, skipStep))
		}
		if err != nil {
			return err
		}
	}
	if int64(r.depths[0].Len()) != r.rows {
		return damaged("it has %d lists for %d rows", r.depths[0].Len(), r.rows)
	}
	return nil
}

func (r *listReader) addLevels(count int) error {
	if _, err := r.repetitions.read(recycle.Resize(&r.repeats, count)); err != nil {
		return err
	}
	if err := r.presence.read(&r.definitions, count); err != nil {
		return err
	}
	innermost := len(r.column.listsAt)
	elements := r.presence.levels[:0] // the levels that reach the innermost vector
	for i, level := range r.presence.levels {
		// A repetition level is the depth at which a new entry starts; the definition level says how far down it reaches.
		for depth := int(r.repeats[i]); ; depth++ {
			if depth > innermost || depth > 0 && !r.extendLastList(depth-1, len(elements)) {
				return damaged("its lists have levels that are not valid")
			}
			if depth == innermost {
				elements = append(elements, level)
				break
			}
			lists, listAt := r.depths[depth], r.column.listsAt[depth]
			lists.Slots, lists.Nulls = append(lists.Slots, 0), append(lists.Nulls, level < listAt)
			if level <= listAt {
				break
			}
		}
	}
	r.presence.levels = elements
	return r.addElements(r.depths[innermost])
}

// extendLastList makes room for one more entry in the last list at a depth. pending elements are yet to be appended.
func (r *listReader) extendLastList(depth, pending int) bool {
	lists := r.depths[depth]
	if lists.Len() == 0 {
		return false
	}
	next := lists.Elems.Len()
	if depth == len(r.column.listsAt)-1 {
		next += pending
	}
	last := &lists.Spans()[lists.Len()-1]
	if last.Len == 0 {
		last.Start = uint32(next)
	}
	last.Len++
	return true
}

func (r *listReader) addElements(elements *vector.Vector) error {
	p := &r.presence
	if p.locate(r.column.definedAt); len(p.levels) == 0 {
		return nil
	}
	if p.values == 0 {
		return elements.Append(r.nulls(elements.Type, len(p.levels)))
	}
	if err := r.take(p.values); err != nil {
		return err
	}
	v, err := r.valuesAt(p.positions)
	if err != nil {
		return err
	}
	v.Nulls = p.nulls
	return elements.Append(v)
}
