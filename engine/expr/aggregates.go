package expr

import (
	"fmt"
	"slices"

	"github.com/aqebench/aqebench/engine/types"
)

// aggregateFunctions gives the aggregates' signatures. Package exec/aggregate computes them.
func aggregateFunctions() []function {
	all := slices.Concat(plainAggregates(), statisticalAggregates(), collectingAggregates())
	for i := range all {
		if all[i].nulls != nullNever {
			all[i].nulls = nullMaybe
		}
	}
	return all
}

func plainAggregates() []function {
	const summable = "numeric|months|duration"
	return []function{
		{signature: "count(x any...) bigint", doc: "The number of rows in which no argument is NULL.", nulls: nullNever},
		{signature: "count_if(condition boolean) bigint", doc: "The number of rows for which the condition is true.", nulls: nullNever},
		{signature: "approx_count_distinct(x any, [deviation const double]) bigint", nulls: nullNever, resolve: resolveSketch,
			doc: "The HyperLogLog++ estimate of the number of distinct values. The deviation can only be the default, 0.05."},
		{signature: "sum(x " + summable + ") x", doc: "The sum: a bigint of integers, a double of floats, and ten more digits of a decimal.", fails: failsOrWraps, resolve: resolveSum},
		{signature: "try_sum(x " + summable + ") x", doc: "The sum, or NULL if it overflows.", resolve: tryOf("sum")},
		{signature: "avg|mean(x " + summable + ") x", doc: "The mean: a double of integers and floats, and four more places of a decimal.", fails: failsInANSI, resolve: resolveAverage},
		{signature: "try_avg(x " + summable + ") x", doc: "The mean, or NULL if it overflows.", resolve: tryOf("avg")},
		{signature: "min(x any) x", doc: "The least value."},
		{signature: "max(x any) x", doc: "The greatest value."},
		{signature: "min_by(x any, by any) x", doc: "The x of the row with the least by."},
		{signature: "max_by(x any, by any) x", doc: "The x of the row with the greatest by."},
		{signature: "first|first_value(x any, [ignoreNulls const boolean]) x", doc: "The value of the first row.", resolve: resolvePick},
		{signature: "last|last_value(x any, [ignoreNulls const boolean]) x", doc: "The value of the last row.", resolve: resolvePick},
		{signature: "any_value(x any, [ignoreNulls const boolean]) x", doc: "The value of some row.", resolve: alias("first")},
		{signature: "bool_and|every(x boolean) boolean", doc: "Whether all values are true.", resolve: alias("min")},
		{signature: "bool_or|any|some(x boolean) boolean", doc: "Whether any value is true.", resolve: alias("max")},
		{signature: "bit_and(x integral) x", doc: "The bitwise AND of the values."},
		{signature: "bit_or(x integral) x", doc: "The bitwise OR of the values."},
		{signature: "bit_xor(x integral) x", doc: "The bitwise XOR of the values."},
	}
}

func statisticalAggregates() []function {
	const one, pair = "(x double) double", "(y double, x double) double"
	return []function{
		{signature: "var_samp|variance" + one, doc: "The sample variance."},
		{signature: "var_pop" + one, doc: "The population variance."},
		{signature: "stddev_samp|stddev|std" + one, doc: "The sample standard deviation."},
		{signature: "stddev_pop" + one, doc: "The population standard deviation."},
		{signature: "skewness" + one, doc: "The population skewness."},
		{signature: "kurtosis" + one, doc: "The population excess kurtosis."},
		{signature: "covar_samp" + pair, doc: "The sample covariance."},
		{signature: "covar_pop" + pair, doc: "The population covariance."},
		{signature: "corr" + pair, doc: "Pearson's correlation coefficient.", fails: failsInANSI},
		{signature: "regr_count(y numeric, x numeric) bigint", doc: "The number of pairs without a NULL.", nulls: nullNever, resolve: alias("count")},
		{signature: "regr_avgx(y numeric, x numeric) x", doc: "The mean of x over the pairs without a NULL.", resolve: averageOfPairs(1)},
		{signature: "regr_avgy(y numeric, x numeric) y", doc: "The mean of y over the pairs without a NULL.", resolve: averageOfPairs(0)},
		{signature: "regr_sxx" + pair, doc: "The sum of the squares of x's distances from its mean."},
		{signature: "regr_syy" + pair, doc: "The sum of the squares of y's distances from its mean."},
		{signature: "regr_sxy" + pair, doc: "The sum of the products of x's and y's distances from their means."},
		{signature: "regr_slope" + pair, doc: "The slope of the least-squares line."},
		{signature: "regr_intercept" + pair, doc: "The intercept of the least-squares line."},
		{signature: "regr_r2" + pair, doc: "The coefficient of determination of the least-squares line."},
	}
}

// collectingAggregates are those that keep values rather than figures.
func collectingAggregates() []function {
	const measurable = "numeric|months|duration"
	return []function{
		{signature: "collect_list|array_agg(x any) array<x>", doc: "The values that are not NULL.", nulls: nullNever},
		{signature: "collect_set(x any) array<x>", doc: "The distinct values that are not NULL.", nulls: nullNever},
		{signature: "listagg|string_agg(x string|binary, [separator const string|binary]) x", doc: "The values that are not NULL, joined, in the order of a WITHIN GROUP (ORDER BY ...) if one follows."},
		{signature: "mode(x any, [lowest const boolean]) x", doc: "The most frequent value; of several, the lowest."},
		{
			signature: "percentile(x " + measurable + ", share const double|array, [frequency integral]) double", resolve: resolvePercentile,
			doc: "The exact percentile, interpolated, for a share from 0 to 1 or for each of an array of them.",
		},
		{signature: "percentile_cont(x " + measurable + ", share const double) double", doc: "The percentile, written percentile_cont(share) WITHIN GROUP (ORDER BY x).", resolve: alias("percentile")},
		{signature: "percentile_disc(x " + measurable + ", share const double|array) double", doc: "The first value at or past the share, written as percentile_cont is.", resolve: resolvePercentile},
		{
			signature: "percentile_approx|approx_percentile(x numeric|date|timestamp|timestamp_ntz, share const double|array, accuracy const int = 10000) x",
			doc:       "percentile_disc, in x's type. It is exact, whatever the accuracy.", resolve: resolveApproximatePercentile,
		},
		{signature: "median(x " + measurable + ") double", doc: "The percentile for 0.5.", resolve: func(r *resolver, call *Expr) *Expr {
			return r.call("percentile", call.Args[0], newDouble(0.5))
		}},
	}
}

func resolveSum(_ *resolver, call *Expr) *Expr {
	switch t := call.Type; {
	case t.IsIntegral():
		call.Type = bigintType
	case t.IsFloating():
		call.Type = doubleType
	case t.Kind == types.Decimal:
		call.Type = decimalSum(t)
	}
	return call
}

func decimalSum(t types.Type) types.Type { return types.DecimalOf(int(t.Precision)+10, int(t.Scale)) }

func resolveAverage(_ *resolver, call *Expr) *Expr {
	if t := call.Type; t.Kind == types.Decimal {
		call.Type = types.DecimalOf(int(t.Precision)+4, int(t.Scale)+4)
	} else {
		call.Type = interpolated(t)
	}
	return call
}

// interpolated returns the type of a value that lies between two of type t.
func interpolated(t types.Type) types.Type {
	switch t.Kind {
	case types.YearMonthInterval:
		return monthsType
	case types.DayTimeInterval:
		return durationType
	}
	return doubleType
}

// SketchWords is how many bigints hold the registers of approx_count_distinct.
const SketchWords = 52

// resolveSketch gives the aggregate the hash of each value that is not NULL.
func resolveSketch(r *resolver, call *Expr) *Expr {
	const finest, coarsest = 0.0489, 0.0691 // the deviations for which Spark takes 512 registers
	if len(call.Args) > 1 && (call.Args[1].Value.Float() < finest || call.Args[1].Value.Float() > coarsest) {
		return r.refuse("UNSUPPORTED_FEATURE", "approx_count_distinct supports only the deviation 0.05; count(DISTINCT x) is exact")
	}
	hash := r.call("xxhash64", call.Args[0])
	if call.Args[0].Nullable {
		hash = r.call(Case, r.call(IsNotNull, call.Args[0]), hash)
	}
	call.Args = []*Expr{hash}
	return call
}

func resolvePick(_ *resolver, call *Expr) *Expr {
	call.IgnoreNulls, call.Args = len(call.Args) > 1 && call.Args[1].IsBool(true), call.Args[:1]
	return call
}

func averageOfPairs(of int) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr {
		x := call.Args[of]
		return r.call("avg", r.call(Case, NewPredicate(IsNotNull, call.Args[1-of]), x, NewNull(x.Type)))
	}
}

func resolvePercentile(r *resolver, call *Expr) *Expr {
	call.Type = interpolated(call.Args[0].Type)
	shares := []types.Value{call.Args[1].Value}
	if call.Args[1].Type.Kind == types.Array && !shares[0].Null {
		call.Args[1] = r.cast(call.Args[1], types.ArrayOf(doubleType))
		call.Args[1] = r.constant(call, 1)
		call.Type, shares = types.ArrayOf(call.Type), call.Args[1].Value.Elems
	}
	for _, share := range shares {
		if share.Null {
			return r.mismatch("UNEXPECTED_NULL", call, "the share must not be NULL")
		}
		if !(share.Float() >= 0 && share.Float() <= 1) {
			return r.mismatch("VALUE_OUT_OF_RANGE", call, "the share must be from 0 to 1, not %v", share.Float())
		}
	}
	return call
}

// KeepsObjectState reports whether Spark holds an aggregate call's state as an object, which travels as one binary field.
func KeepsObjectState(call *Expr) bool {
	return slices.Contains([]string{"collect_list", "collect_set", "listagg", "mode", "percentile", "percentile_disc"}, call.Name)
}

// The widest decimals that Spark sums as a bigint of their unscaled values, and averages as a double of them.
const (
	maxUnscaledSum     = 8
	maxUnscaledAverage = 11
)

// BufferFields returns the columns that carry an aggregate call's state from one phase to the next. They are Spark's.
func BufferFields(call *Expr) []types.Field {
	field := func(name string, t types.Type) types.Field { return types.Field{Name: name, Type: t, Nullable: true} }
	if KeepsObjectState(call) {
		return []types.Field{field("buf", types.Of(types.Binary))}
	}
	x := call.Args[0].Type
	switch call.Name {
	case "count", "count_if":
		return []types.Field{{Name: "count", Type: bigintType}}
	case "approx_count_distinct":
		words := make([]types.Field, SketchWords)
		for i := range words {
			words[i] = types.Field{Name: fmt.Sprintf("MS[%d]", i), Type: bigintType}
		}
		return words
	case "sum":
		switch {
		case x.Kind == types.Decimal && x.Precision <= maxUnscaledSum:
			return []types.Field{field("sum", bigintType)}
		case x.Kind == types.Decimal || call.Mode == Try && !x.IsFloating():
			return []types.Field{field("sum", call.Type), {Name: "isEmpty", Type: booleanType}}
		}
	case "avg":
		sum := doubleType
		if isInterval(x) {
			sum = call.Type
		} else if x.Kind == types.Decimal && x.Precision > maxUnscaledAverage {
			sum = decimalSum(x)
		}
		return []types.Field{field("sum", sum), field("count", bigintType)}
	case "first", "last":
		return []types.Field{field(call.Name, x), field("valueSet", booleanType)}
	case "min_by", "max_by":
		return []types.Field{field("valueWithExtremumOrdering", x), field("extremumOrdering", call.Args[1].Type)}
	}
	var fields []types.Field
	for _, name := range momentNames(call.Name) {
		fields = append(fields, types.Field{Name: name, Type: doubleType})
	}
	if fields == nil {
		return []types.Field{field(call.Name, call.Type)}
	}
	return fields
}

func momentNames(function string) []string {
	switch function {
	case "var_samp", "var_pop", "stddev_samp", "stddev_pop", "regr_sxx", "regr_syy":
		return []string{"n", "avg", "m2"}
	case "skewness":
		return []string{"n", "avg", "m2", "m3"}
	case "kurtosis":
		return []string{"n", "avg", "m2", "m3", "m4"}
	case "covar_samp", "covar_pop", "regr_sxy":
		return []string{"n", "xAvg", "yAvg", "ck"}
	case "corr", "regr_r2":
		return []string{"n", "xAvg", "yAvg", "ck", "xMk", "yMk"}
	case "regr_slope", "regr_intercept":
		return []string{"n", "xAvg", "yAvg", "ck", "n", "avg", "m2"}
	}
	return nil
}
