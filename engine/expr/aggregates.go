package expr

func aggregateFunctions() []function {
	return []function{
		{signature: "count(x any...) bigint", doc: "The number of rows in which no argument is NULL.", nulls: nullNever},
	}
}
