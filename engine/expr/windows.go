package expr

// windowFunctions gives the ranking and offset functions' signatures. Package exec/window computes them.
func windowFunctions() []function {
	const shifted = "(x any, offset const int = 1, [default any]) x"
	return []function{
		{signature: "row_number() int", doc: "The row's position in its partition, from 1.", nulls: nullNever},
		{signature: "rank() int", doc: "The position of the first row that ties with this one.", nulls: nullNever},
		{signature: "dense_rank() int", doc: "The rank, without gaps after ties.", nulls: nullNever},
		{signature: "percent_rank() double", doc: "The rank, scaled to run from 0 to 1.", nulls: nullNever},
		{signature: "cume_dist() double", doc: "The share of the partition's rows that come before this one or tie with it.", nulls: nullNever},
		{signature: "ntile(buckets const int = 1) int", doc: "The row's bucket, from 1, when the partition is cut into even ones.", nulls: nullNever, resolve: positive(0)},
		{signature: "lag" + shifted, doc: "The value offset rows earlier, or default if there is no such row.", nulls: nullMaybe, resolve: resolveShift},
		{signature: "lead" + shifted, doc: "The value offset rows later, or default if there is no such row.", nulls: nullMaybe, resolve: resolveShift},
		{signature: "nth_value(x any, n const int) x", doc: "The value of the frame's nth row, from 1.", nulls: nullMaybe, resolve: positive(1)},
	}
}

func positive(arg int) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr {
		if n := call.Args[arg].Value; n.Null || n.Int <= 0 {
			return r.mismatch("VALUE_OUT_OF_RANGE", call, "argument %d must be positive", arg+1)
		}
		return call
	}
}

func resolveShift(r *resolver, call *Expr) *Expr {
	if call.Args[1].Value.Null {
		return r.mismatch("UNEXPECTED_NULL", call, "the offset must not be NULL")
	}
	if len(call.Args) > 2 {
		call.Args[2] = r.cast(call.Args[2], call.Type)
	}
	return call
}
