package expr

func windowFunctions() []function {
	return []function{
		{signature: "row_number() int", doc: "The row's position in its partition, from 1.", nulls: nullNever},
	}
}
