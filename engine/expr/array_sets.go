package expr

import "github.com/aqebench/aqebench/engine/vector"

func arraySetFunctions() []function {
	return []function{
		{signature: "array_distinct(a array) a", doc: "The first of each distinct element.", kernel: withSets(func(r *row, seen, _ *elementSet) {
			r.addUnseen(r.array(0), seen, nil)
		})},
		{signature: "array_union(a array<T>, b array<T>) array<T>", doc: "The distinct elements of either.", kernel: withSets(func(r *row, seen, _ *elementSet) {
			r.addUnseen(r.array(0), seen, nil)
			r.addUnseen(r.array(1), seen, nil)
		})},
		{signature: "array_intersect(a array<T>, b array<T>) array<T>", doc: "The distinct elements of both.", kernel: withSets(func(r *row, seen, other *elementSet) {
			r.addUnseen(r.array(0), seen, other.addAll(r.array(1)))
		})},
		{signature: "array_except(a array<T>, b array<T>) array<T>", doc: "The distinct elements of a that b lacks.", kernel: withSets(func(r *row, seen, _ *elementSet) {
			r.addUnseen(r.array(0), seen.addAll(r.array(1)), nil)
		})},
		{signature: "arrays_overlap(a array<T>, b array<T>) boolean", doc: "Whether they share an element; NULL if only a NULL could be one.",
			nulls: nullAtTimes, kernel: withSets(overlap)},
	}
}

// elementSet is a hash set of elements, in which NULL equals NULL.
type elementSet struct{ places []element }

type element struct {
	of *vector.Vector // nil in an empty place
	at int
}

func withSets(compute func(r *row, seen, other *elementSet)) kernelMaker {
	return prepared(func(*Expr) func(*row) {
		var sets [2]elementSet
		return func(r *row) {
			places := 1
			for arg := range r.args {
				places += 2 * r.array(arg).count
			}
			for i := range sets {
				sets[i].places = vector.Resize(sets[i].places, places)
				clear(sets[i].places)
			}
			compute(r, &sets[0], &sets[1])
		}
	})
}

// place returns where an element is, or would go.
func (s *elementSet) place(v *vector.Vector, at int) *element {
	for i := int(murmurRow(HashSeed, v, hashShapeOf(v.Type), at)); ; i++ {
		if e := &s.places[i%len(s.places)]; e.of == nil || vector.Compare(e.of, e.at, v, at) == 0 && !zerosDiffer(*e, element{v, at}) {
			return e
		}
	}
}

// zerosDiffer reports whether two equal elements are 0.0 and -0.0, which Spark's sets keep apart.
func zerosDiffer(a, b element) bool {
	return a.of.Type.IsFloating() && !a.of.IsNull(a.at) && a.of.Floats()[a.at] == 0 && a.of.Slots[a.at] != b.of.Slots[b.at]
}

func (s *elementSet) addAll(a array) *elementSet {
	for at := a.start; at < a.end(); at++ {
		*s.place(a.elems, at) = element{a.elems, at}
	}
	return s
}

// addUnseen appends the elements of a that are new to seen and, unless that is nil, in among.
func (r *row) addUnseen(a array, seen, among *elementSet) {
	for at := a.start; at < a.end(); at++ {
		if place := seen.place(a.elems, at); place.of == nil && (among == nil || among.place(a.elems, at).of != nil) {
			*place = element{a.elems, at}
			r.addElem(a.elems, at)
		}
	}
}

func overlap(r *row, seen, _ *elementSet) {
	a, b := r.array(0), r.array(1)
	seen.addAll(b)
	for at := a.start; at < a.end(); at++ {
		if !a.elems.IsNull(at) && seen.place(a.elems, at).of != nil {
			r.setBool(true)
			return
		}
	}
	if a.count > 0 && b.count > 0 && (a.hasNull() || b.hasNull()) {
		r.setNull()
	}
}
