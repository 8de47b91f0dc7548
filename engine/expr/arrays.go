package expr

import (
	"slices"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func arrayFunctions() []function {
	return slices.Concat(arrayMakingFunctions(), arrayReadingFunctions(), arraySetFunctions())
}

func arrayReadingFunctions() []function {
	return []function{
		{signature: "array_size(a array) int", doc: "The number of elements.", kernel: perRow(func(r *row) { r.setCount(r.array(0).count) })},
		{signature: "size|cardinality(a array) int", doc: "The number of elements. With ANSI mode off, that of NULL is -1.", resolve: func(r *resolver, e *Expr) *Expr {
			if r.Mode == Legacy {
				return r.call(Coalesce, r.call("array_size", e.Args...), newInt(-1))
			}
			return r.call("array_size", e.Args...)
		}},
		{signature: "[](a array<T>, index integral) T", doc: "Written a[index]: an element, counted from 0.", nulls: nullAtTimes, fails: failsInANSI,
			kernel: perRow(func(r *row) { r.setElement(r.int(1), "INVALID_ARRAY_INDEX") })},
		{signature: "get(a array<T>, index int) T", doc: "An element, counted from 0, or NULL if there is none.", resolve: tryOf("[]")},
		{signature: "element_at(a array<T>, index int) T", doc: "An element, counted from 1, or from the end if index is negative.",
			nulls: nullAtTimes, fails: failsInANSI, resolve: refuseNarrowing(1), kernel: perRow(elementAt)},
		{signature: "try_element_at(a array<T>, index int) T", doc: "The same, or NULL past either end.", resolve: tryOf("element_at")},
		{signature: "array_contains(a array<T>, x T) boolean", doc: "Whether an element equals x; NULL if none does and one is NULL.",
			nulls: nullAtTimes, resolve: refuseLooseElement, kernel: perRow(func(r *row) {
				if a := r.array(0); a.index(r.args[1], r.at) >= 0 {
					r.setBool(true)
				} else if a.hasNull() {
					r.setNull()
				}
			})},
		{signature: "array_position(a array<T>, x T) bigint", doc: "Where x first stands, from 1, or 0.", resolve: refuseLooseElement,
			kernel: perRow(func(r *row) { r.setCount(r.array(0).index(r.args[1], r.at) + 1) })},
		{signature: "array_min(a array<T>) T", doc: "The least element that is not NULL.", nulls: nullAtTimes, kernel: extremeElement(-1)},
		{signature: "array_max(a array<T>) T", doc: "The greatest element that is not NULL.", nulls: nullAtTimes, kernel: extremeElement(1)},
		{signature: "array_join(a array, separator string, [forNull string]) string", resolve: castElemsToString, kernel: perRow(joinElements),
			doc: "The elements with the separator between them. NULLs are left out unless forNull is given."},
	}
}

func arrayMakingFunctions() []function {
	return []function{
		{signature: "array([x T...]) array<T>", doc: "An array of the arguments.", nulls: nullNever, kernel: perRow(func(r *row) {
			for _, arg := range r.args {
				r.addElem(arg, r.at)
			}
		})},
		{signature: "sequence(start any, stop any, [step any]) array", fails: failsAlways, resolve: resolveSequence, kernel: perRow(sequence),
			doc: "The integers, dates or times from start to stop. The step is 1, or a day, in their direction unless given."},
		{signature: "array_repeat(x any, times int) array<x>", doc: "An array of so many copies of x.", nulls: nullOnlyIf, kernel: perRow(func(r *row) {
			if r.isNull(1) {
				r.setNull()
			} else {
				r.addCopies(r.args[0], r.int(1))
			}
		})},
		{signature: "array_append(a array<T>, x T) array<T>", doc: "a with x at its end.", resolve: joinedWithElement(false)},
		{signature: "array_prepend(a array<T>, x T) array<T>", doc: "a with x at its start.", resolve: joinedWithElement(true)},
		{signature: "array_insert(a array<T>, index int, x T) array<T>", nulls: nullOnlyIf, fails: failsAlways, kernel: perRow(insertElement),
			doc: "a with x at index, from 1 or from the end, padded with NULLs if it is too short."},
		{signature: "array_remove(a array<T>, x T) array<T>", doc: "a without the elements that equal x.", resolve: refuseLooseElement,
			kernel: keeping(func(r *row, elems *vector.Vector, at int) bool {
				return vector.Compare(elems, at, r.args[1], r.at) != 0
			})},
		{signature: "array_compact(a array) a", doc: "a without its NULLs.", kernel: keeping(func(_ *row, elems *vector.Vector, at int) bool { return !elems.IsNull(at) })},
		{signature: "slice(a array, start int, length int) a", doc: "So many elements from start, which counts from 1 or from the end.", fails: failsAlways, kernel: perRow(slice)},
		{signature: "flatten(a array<T>) T", doc: "The arrays in a, joined; NULL if one is.", nulls: nullAtTimes, resolve: resolveFlatten, kernel: perRow(flatten)},
		{signature: "reverse(a array) a", doc: "The elements in reverse order.", kernel: rearranging(func(_ *row, _ *vector.Vector, order []int32) { slices.Reverse(order) })},
		{signature: "sort_array(a array, ascending const boolean = true) a", doc: "The elements in order, with NULL as the least.", kernel: sorting(false)},
		{signature: "array_sort(a array) a", doc: "The elements in ascending order, with NULLs last.", kernel: sorting(true)},
	}
}

// array is one row's elements: count rows of elems from start.
type array struct {
	elems        *vector.Vector
	start, count int
}

func arrayAt(v *vector.Vector, at int) array {
	span := v.Spans()[at]
	return array{v.Elems, int(span.Start), int(span.Len)}
}

func (r *row) array(arg int) array { return arrayAt(r.args[arg], r.at) }

func (a array) end() int { return a.start + a.count }

func (a array) hasNull() bool {
	return a.elems.Nulls != nil && slices.Contains(a.elems.Nulls[a.start:a.end()], true)
}

// index returns where a row of v first stands in a, or -1. NULL equals NULL.
func (a array) index(v *vector.Vector, at int) int {
	for i := range a.count {
		if vector.Compare(a.elems, a.start+i, v, at) == 0 {
			return i
		}
	}
	return -1
}

// addArray appends to the array that is the row's result, which starts empty.
func (r *row) addArray(a array) {
	if r.claimElems(a.count) {
		elems := a.elems.Slice(a.start, a.end())
		r.err = r.out.Elems.Append(&elems)
	}
}

func (r *row) addElem(v *vector.Vector, at int) { r.addArray(array{v, at, 1}) }

// addCopies appends copies of v's value in the current row.
func (r *row) addCopies(v *vector.Vector, copies int64) {
	for room := r.roomForElems(copies); room && copies > 0 && r.err == nil; copies-- {
		r.addElem(v, r.at)
	}
}

func (r *row) addNulls(count int64) {
	if count > 0 && r.claimElems(int(count)) {
		for range count {
			r.out.Elems.AppendValue(types.NullValue())
		}
	}
}

func (r *row) addString(s string) {
	if elems := r.out.Elems; r.hasRoom(int64(len(elems.Bytes)+len(s))) && r.claimElems(1) {
		elems.Slots = append(elems.Slots, 0)
		elems.Spans()[elems.Len()-1] = vector.Span{Start: uint32(len(elems.Bytes)), Len: uint32(len(s))}
		elems.Bytes = append(elems.Bytes, s...)
	}
}

func (r *row) roomForElems(count int64) bool {
	if count > int64(maxBatchElems-r.out.Elems.Len()) {
		r.err = errTooManyElems(r.call)
	}
	return r.err == nil
}

// claimElems lengthens the row's array by elements that the caller then appends to r.out.Elems.
func (r *row) claimElems(count int) bool {
	if !r.roomForElems(int64(count)) {
		return false
	}
	span := &r.out.Spans()[r.at]
	span.Start, span.Len = uint32(r.out.Elems.Len())-span.Len, span.Len+uint32(count)
	return true
}

// refuseLooseElement is for the functions that look for a value in an array.
func refuseLooseElement(r *resolver, call *Expr) *Expr {
	given := &Expr{Name: call.Name, Args: r.given}
	switch {
	case r.given[0].Type.Kind == types.Null || r.given[1].Type.Kind == types.Null:
		return r.mismatch("NULL_TYPE", given, "give the NULL a type with a cast")
	case MixesStrings(r.given):
		return r.mismatch("ARRAY_FUNCTION_DIFF_TYPES", given, "strings do not mix with other types here")
	}
	return call
}

func joinedWithElement(first bool) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr {
		if MixesStrings(r.given) || r.given[0].Type != call.Type && r.given[1].Type.Kind == types.Decimal {
			return r.mismatch("ARRAY_FUNCTION_DIFF_TYPES", &Expr{Name: call.Name, Args: r.given}, "cast the value to the type of the elements")
		}
		parts := []*Expr{call.Args[0], r.call("array", call.Args[1])}
		if first {
			slices.Reverse(parts)
		}
		return r.call("concat", parts...)
	}
}

func (r *row) setElement(index int64, outside string) {
	if a := r.array(0); index < 0 || index >= int64(a.count) {
		r.invalid(outside, "an array of %d elements has none at index %d", a.count, r.int(1))
	} else {
		r.setFrom(a.elems, a.start+int(index))
	}
}

// position reads an index that counts from 1, or from -1 at the end of so many elements, as one that counts from 0.
func (r *row) position(arg, count int) int64 {
	if r.int(arg) < 0 {
		return int64(count) + r.int(arg)
	}
	return r.int(arg) - 1
}

func errIndexOfZero(call *Expr) error {
	return types.Errorf("INVALID_INDEX_OF_ZERO", "%s counts from 1, or from -1 at the end", call.Name)
}

func elementAt(r *row) {
	if r.setElement(r.position(1, r.array(0).count), "INVALID_ARRAY_INDEX_IN_ELEMENT_AT"); r.int(1) == 0 {
		r.err = errIndexOfZero(r.call)
	}
}

func extremeElement(sign int) kernelMaker {
	return perRow(func(r *row) {
		a, best := r.array(0), -1
		for at := a.start; at < a.end(); at++ {
			if !a.elems.IsNull(at) && (best < 0 || sign*vector.Compare(a.elems, at, a.elems, best) > 0) {
				best = at
			}
		}
		if best < 0 {
			r.setNull()
		} else {
			r.setFrom(a.elems, best)
		}
	})
}

func joinElements(r *row) {
	a, text, separator := r.array(0), r.text(), ""
	for at := a.start; at < a.end() && len(text) <= maxBatchBytes; at++ {
		if !a.elems.IsNull(at) {
			text, separator = append(append(text, separator...), a.elems.BytesAt(at)...), r.string(1)
		} else if r.has(2) {
			text, separator = append(append(text, separator...), r.string(2)...), r.string(1)
		}
	}
	r.setAppended(text)
}

func insertElement(r *row) {
	switch {
	case r.isNull(0) || r.isNull(1):
		r.setNull()
	case r.int(1) == 0:
		r.err = errIndexOfZero(r.call)
	default:
		a := r.array(0)
		index := r.position(1, a.count+1)
		before := int(min(max(index, 0), int64(a.count)))
		r.addArray(array{a.elems, a.start, before})
		r.addNulls(index - int64(a.count))
		r.addElem(r.args[2], r.at)
		r.addNulls(-index)
		r.addArray(array{a.elems, a.start + before, a.count - before})
	}
}

func keeping(keeps func(r *row, elems *vector.Vector, at int) bool) kernelMaker {
	return perRow(func(r *row) {
		a := r.array(0)
		for at := a.start; at < a.end(); at++ {
			if keeps(r, a.elems, at) {
				r.addElem(a.elems, at)
			}
		}
	})
}

func slice(r *row) {
	a := r.array(0)
	switch start, length := r.position(1, a.count), r.int(2); {
	case r.int(1) == 0:
		r.fail("INVALID_PARAMETER_VALUE.START", "slice counts from 1, or from -1 at the end")
	case length < 0:
		r.fail("INVALID_PARAMETER_VALUE.LENGTH", "the length of a slice must not be negative")
	case start >= 0 && start < int64(a.count):
		r.addArray(array{a.elems, a.start + int(start), min(int(length), a.count-int(start))})
	}
}

func resolveFlatten(r *resolver, call *Expr) *Expr {
	if call.Type.Kind != types.Array {
		return r.mismatch("UNEXPECTED_INPUT_TYPE", call, "the elements must be arrays")
	}
	return call
}

func flatten(r *row) {
	a := r.array(0)
	if a.hasNull() {
		r.setNull()
		return
	}
	for at := a.start; at < a.end(); at++ {
		r.addArray(arrayAt(a.elems, at))
	}
}

// rearranging returns the kernel of a function that puts the numbers of an array's elements in another order.
func rearranging(arrange func(r *row, elems *vector.Vector, order []int32)) kernelMaker {
	return prepared(func(*Expr) func(*row) {
		var order []int32
		return func(r *row) {
			a := r.array(0)
			order = vector.Resize(order, a.count)
			for i := range order {
				order[i] = int32(a.start + i)
			}
			if arrange(r, a.elems, order); r.claimElems(a.count) {
				r.err = r.out.Elems.AppendRows(a.elems, order)
			}
		}
	})
}

func sorting(nullsLast bool) kernelMaker {
	return rearranging(func(r *row, elems *vector.Vector, order []int32) {
		slices.SortStableFunc(order, func(i, j int32) int {
			if nulls := simd.Count(elems.IsNull(int(i))) - simd.Count(elems.IsNull(int(j))); nullsLast && nulls != 0 {
				return nulls
			}
			return vector.Compare(elems, int(i), elems, int(j))
		})
		if r.has(1) && !r.bool(1) {
			slices.Reverse(order)
		}
	})
}
