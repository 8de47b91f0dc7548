package expr

import (
	"slices"
	"sync"
)

// function is an entry of the function table. Entries that share a name are overloads: a call takes the first
// whose parameters its arguments match as they stand, or else the first that they can be cast to.
type function struct {
	// signature is both the documentation and the type rule; see parseSignature.
	//
	//	substring|substr(str string|binary, pos int, len int = 2147483647) str
	signature string
	doc       string
	nulls     nullRule
	fails     failRule
	// volatile marks a function whose result does not follow from its arguments.
	volatile bool
	// resolve, if set, finishes a call whose arguments fit the signature. It may change the call in place, return
	// another expression in its stead, or refuse it through the resolver.
	resolve func(r *resolver, call *Expr) *Expr
	// A scalar function that resolve does not replace has a kernel or, if it is a predicate, a test.
	kernel kernelMaker
	test   testMaker

	kind   Kind
	parsed func() signature
}

// nullRule says when a function's result is NULL.
type nullRule uint8

const (
	nullIfAny   nullRule = iota // exactly when an argument is
	nullAtTimes                 // when an argument is, and for some other arguments
	nullMaybe                   // at any time; NULL arguments reach the kernel
	nullNever                   // never; NULL arguments reach the kernel
	nullIfAll                   // exactly when all arguments are
	nullOnlyIf                  // not unless an argument is; NULL arguments reach the kernel
)

// failRule says when a function can fail the query. Only calls that can fail carry the session's Mode.
type failRule uint8

const (
	failsNever   failRule = iota
	failsInANSI           // and gives NULL otherwise
	failsOrWraps          // in ANSI mode, and wraps around otherwise
	failsAlways           // in any mode but Try
)

// family is a section of the table and of its page in the manual.
type family struct {
	title     string
	kind      Kind
	functions []function
}

func families() []family {
	return []family{
		{"Comparisons and logic", Call, predicateFunctions()},
		{"Conditionals", Call, conditionalFunctions()},
		{"Arithmetic", Call, arithmeticFunctions()},
		{"Math and rounding", Call, mathFunctions()},
		{"Bits", Call, bitFunctions()},
		{"Hashes and digests", Call, hashFunctions()},
		{"Random numbers and task numbers", Call, randomFunctions()},
		{"Conversions", Call, conversionFunctions()},
		{"Strings", Call, stringFunctions()},
		{"Encodings", Call, encodingFunctions()},
		{"Formatting", Call, slices.Concat(formattingFunctions(), numberTextFunctions())},
		{"JSON and URLs", Call, slices.Concat(jsonFunctions(), urlFunctions())},
		{"Patterns", Call, slices.Concat(likeFunctions(), regexpFunctions())},
		{"Dates", Call, dateFunctions()},
		{"Times", Call, timeFunctions()},
		{"Dates and times as text", Call, timeTextFunctions()},
		{"Intervals", Call, intervalFunctions()},
		{"Arrays", Call, arrayFunctions()},
		{"Arrays and lambdas", Call, lambdaFunctions()},
		{"Aggregates", Aggregate, aggregateFunctions()},
		{"Window functions", Window, windowFunctions()},
		{internalFamily, Call, internalFunctions()},
	}
}

// internalFamily holds the functions that only rewrites use. The manual leaves it out.
const internalFamily = "Internal"

// table is filled on first use. It cannot have an initializer, because its entries resolve calls through it.
var table struct {
	once   sync.Once
	byName map[string][]*function
}

func overloads(name string) []*function {
	table.once.Do(func() {
		table.byName = make(map[string][]*function, 512)
		for _, family := range families() {
			for i := range family.functions {
				f := &family.functions[i]
				f.kind = family.kind
				f.parsed = sync.OnceValue(func() signature { return parseSignature(f.signature) })
				for _, name := range signatureNames(f.signature) {
					table.byName[name] = append(table.byName[name], f)
				}
			}
		}
	})
	return table.byName[name]
}

// KindOf tells whether name is a scalar (Call), Aggregate or Window function.
func KindOf(name string) (kind Kind, found bool) {
	if candidates := overloads(name); len(candidates) > 0 {
		return candidates[0].kind, true
	}
	return Call, false
}

// entryOf returns the table's entry for a resolved call, or nil for any other expression.
func entryOf(e *Expr) *function {
	if e.Kind != Call && e.Kind != Aggregate && e.Kind != Window {
		return nil
	}
	candidates := overloads(e.Name)
	if len(candidates) == 1 {
		return candidates[0]
	}
	if at := slices.IndexFunc(candidates, func(f *function) bool { return f.parsed().matches(e.Args) }); at >= 0 {
		return candidates[at]
	}
	return nil
}
