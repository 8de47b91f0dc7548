package parquet

import (
	"math/bits"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/source/internal/recycle"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// booleans lets a page of booleans be read as codes.
var booleans = &vector.Vector{Type: types.Of(types.Boolean), Slots: []int64{0, 1}}

// skipStep bounds the memory that skipping values takes.
const skipStep = 4096

// chunkReader decodes the levels and values of a chunk's pages, and knows nothing of rows.
type chunkReader struct {
	column *Column
	pages  pageReader
	header pageHeader
	// pageNumber counts data pages from 0.
	pageNumber int
	page       []byte

	dictionaryHeader pageHeader
	dictionary       *vector.Vector
	dictionaryPage   []byte
	dictionaryBuffer vector.Buffer

	repetitions, definitions hybrid
	// The page's values come from codeStream if coded, and otherwise from valueStream.
	coded       bool
	codeStream  hybrid
	valueStream valueStream

	// taken or codes holds the values that take moved over.
	taken         stored
	codes, picked []int32
	out           vector.Buffer
}

func (r *chunkReader) start(c *chunk) {
	r.pages.start(c)
	r.pageNumber, r.dictionaryHeader.kind, r.dictionary = -1, dataPageV1, nil
}

func (r *chunkReader) close() {
	r.pages.close()
	r.valueStream.close()
	recycle.Release(&r.page)
	recycle.Release(&r.dictionaryPage)
	recycle.Release(&r.codes)
	recycle.Release(&r.picked)
}

// nextPage reads the header of the next data page that has values.
func (r *chunkReader) nextPage() (err error) {
	for {
		if r.header, err = r.pages.nextHeader(); err != nil {
			return err
		}
		switch r.header.kind {
		case dictionaryPage:
			r.dictionaryHeader, r.dictionary = r.header, nil
		case dataPageV1, dataPageV2:
			if r.pageNumber++; r.header.values > 0 {
				r.coded = r.column.physical == storedBoolean ||
					r.header.encoding == encodingDictionary || r.header.encoding == encodingPlainDictionary
				return nil
			}
		}
	}
}

// load decompresses at least about wanted bytes of the page, and puts the decoders at its start.
func (r *chunkReader) load(wanted int64) error {
	h := &r.header
	data, err := r.pages.content(h, &r.page, wanted)
	if err != nil {
		return err
	}
	r.repetitions = hybrid{width: bits.Len(uint(len(r.column.listsAt)))}
	r.definitions = hybrid{width: bits.Len(uint(r.column.definedAt))}
	if r.repetitions.width > 0 || h.kind == dataPageV2 {
		if r.repetitions.rest, data, err = h.cutLevels(data, h.repetitionBytes, h.repetitionEncoding); err != nil {
			return err
		}
	}
	if r.definitions.width > 0 || h.kind == dataPageV2 {
		if r.definitions.rest, data, err = h.cutLevels(data, h.definitionBytes, h.definitionEncoding); err != nil {
			return err
		}
	}
	switch isBoolean := r.column.physical == storedBoolean; {
	case len(data) == 0: // every row is NULL
		r.codeStream = hybrid{}
		return r.valueStream.start(r.column, encodingPlain, nil, 0)
	case !r.coded:
		return r.valueStream.start(r.column, h.encoding, data, int(h.values))
	case isBoolean && h.encoding == encodingPlain:
		r.codeStream = hybrid{width: 1, packed: data, left: 8 * len(data)}
	case isBoolean && h.encoding == encodingRLE:
		r.codeStream = hybrid{width: 1, rest: data[min(4, len(data)):]}
	case isBoolean:
		return unsupportedEncoding(h.encoding)
	case data[0] > 32:
		return damaged("dictionary codes claim to have %d bits", data[0])
	default:
		r.codeStream = hybrid{width: int(data[0]), rest: data[1:]}
	}
	return nil
}

// entries returns the dictionary of a coded page.
func (r *chunkReader) entries() (*vector.Vector, error) {
	h := &r.dictionaryHeader
	switch {
	case r.dictionary != nil:
		return r.dictionary, nil
	case r.column.physical == storedBoolean:
		return booleans, nil
	case h.kind != dictionaryPage:
		return nil, damaged("a page refers to a dictionary that is missing")
	case h.encoding != encodingPlain && h.encoding != encodingPlainDictionary:
		return nil, unsupportedEncoding(h.encoding)
	}
	data, err := r.pages.content(h, &r.dictionaryPage, h.size)
	if err != nil {
		return nil, err
	}
	if h.values > int64(len(data)) {
		return nil, errShortPage
	}
	stream := valueStream{data: data, width: r.column.width}
	defer stream.close()
	all, err := stream.next(int(h.values))
	if err != nil {
		return nil, err
	}
	v, err := all.decode(r.column, nil, &r.dictionaryBuffer)
	if err != nil {
		return nil, err
	}
	r.dictionary = new(*v)
	if v.Type.IsBytes() { // vectors carry it to operators, which may keep it
		r.dictionary.Slots, r.dictionary.Bytes = slices.Clone(v.Slots), slices.Clone(v.Bytes)
	}
	return r.dictionary, nil
}

func (r *chunkReader) skip(values int) error {
	if r.coded {
		return r.codeStream.skip(values)
	}
	for ; values > 0; values -= skipStep {
		if _, err := r.valueStream.next(min(values, skipStep)); err != nil {
			return err
		}
	}
	return nil
}

// take moves over the next values, at least one, and keeps them at hand.
func (r *chunkReader) take(values int) (err error) {
	if !r.coded {
		r.taken, err = r.valueStream.next(values)
		return err
	}
	dictionary, err := r.entries()
	if err != nil {
		return err
	}
	largest, err := r.codeStream.read(recycle.Resize(&r.codes, values))
	if err == nil && int64(largest) >= int64(dictionary.Len()) {
		return damaged("a value refers to entry %d of a dictionary of %d", largest, dictionary.Len())
	}
	return err
}

// codesAt returns the taken codes at the given ascending positions, or all for nil.
func (r *chunkReader) codesAt(positions []int32) []int32 {
	if positions == nil {
		return r.codes
	}
	simd.PickInt32(recycle.Resize(&r.picked, len(positions)), r.codes, positions)
	return r.picked
}

// valuesAt returns the taken values at the given ascending positions, or all for nil.
func (r *chunkReader) valuesAt(positions []int32) (*vector.Vector, error) {
	if !r.coded {
		return r.taken.decode(r.column, positions, &r.out)
	}
	dictionary, err := r.entries()
	if err != nil {
		return nil, err
	}
	codes := r.codesAt(positions)
	v := r.out.Reset(dictionary.Type, len(codes))
	simd.Lookup(v.Slots, dictionary.Slots, codes)
	if dictionary.Highs != nil {
		simd.Lookup(r.out.AddHighs(), dictionary.Highs, codes)
	}
	if v.Type.IsBytes() {
		v.Bytes, v.Dict, v.Codes = dictionary.Bytes, dictionary, codes
	}
	return v, nil
}

// nulls returns a column of only NULLs.
func (r *chunkReader) nulls(t types.Type, rows int) *vector.Vector {
	v := r.out.Reset(t, rows)
	clear(v.Slots)
	vector.Fill(r.out.AddNulls(), true)
	if t.Kind == types.Array {
		v.Elems = vector.New(t.Elem())
	}
	return v
}

// presence tells, for some levels, which stand for values.
type presence struct {
	levels []int32
	nulls  []bool
	// positions holds each level's place among the values. A NULL has that of the value before it, or 0.
	positions []int32
	values    int
}

// read decodes the next definition levels.
func (p *presence) read(definitions *hybrid, count int) error {
	_, err := definitions.read(recycle.Resize(&p.levels, count))
	return err
}

// locate works out the rest from the levels.
func (p *presence) locate(definedAt int32) {
	nulls, positions := recycle.Resize(&p.nulls, len(p.levels)), recycle.Resize(&p.positions, len(p.levels))
	p.values = simd.LocateValues(nulls, positions, p.levels, definedAt)
}

func (p *presence) close() {
	recycle.Release(&p.levels)
	recycle.Release(&p.nulls)
	recycle.Release(&p.positions)
}
