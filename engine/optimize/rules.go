package optimize

// mainBatches run on every plan, also on a subquery that is about to become a join.
// finalBatches follow on a plan that runs by itself.
var mainBatches, finalBatches []batch

// The lists are filled here because some rules run them again, on subqueries.
func init() {
	var (
		pushPredicates    = down("PushDownPredicates", pure(pushPredicate))
		pushLimits        = down("LimitPushDown", pure(pushLimit))
		pushLimitsWindow  = down("LimitPushDownThroughWindow", (*optimizer).pushLimitThroughWindow)
		pushProjectLimit  = down("PushProjectionThroughLimitAndOffset", pure(pushProjectionThroughLimit))
		eliminateLimits   = rule{"EliminateLimits", pure(EliminateLimits)}
		pruneColumns      = rule{"ColumnPruning", pure(pruneColumns)}
		collapseProjects  = up("CollapseProject", pure(collapseProject))
		combineUnions     = down("CombineUnions", (*optimizer).combineUnions)
		pruneFilters      = down("PruneFilters", (*optimizer).pruneFilter)
		removeNoops       = up("RemoveNoopOperators", pure(removeNoop))
		updateNullability = rule{"", pure(UpdateNullability)}
		toLocalRelation   = up("ConvertToLocalRelation", (*optimizer).toLocalRelation)
		localRelations    = repeated(toLocalRelation, rule{"PropagateEmptyRelation", pure(propagateEmptyValues)}, updateNullability)
	)
	operators := repeated(
		down("PushProjectionThroughUnion", (*optimizer).pushProjectionThroughUnion),
		pushProjectLimit,
		rule{"ReorderJoin", pure(reorderJoins)}, // before pushdown, which would hide the conditions that it follows
		down("EliminateOuterJoin", (*optimizer).eliminateOuterJoin),
		pushPredicates,
		down("PushDownLeftSemiAntiJoin", (*optimizer).pushSemiJoin),
		down("PushLeftSemiLeftAntiThroughJoin", pure(pushSemiJoinThroughJoin)),
		pushLimits,
		pushLimitsWindow,
		pruneColumns,
		up("CollapseRepartition", pure(collapseRepartition)),
		collapseProjects,
		up("CollapseWindow", pure(collapseWindow)),
		eliminateLimits,
		combineUnions,
		up("OptimizeRepartition", pure(dropConstantPartitioning)),
		up("TransposeWindow", pure(transposeWindow)),
		rule{"FoldablePropagation", pure(propagateLiterals)},
		up("", (*optimizer).simplifyNode), // the expression rules, which simplify.go lists
		pruneFilters,
		up("", (*optimizer).joinScalarSubqueries), // after pushdown, so that each joins as low as it can
		up("RemoveRedundantAggregates", (*optimizer).removeRedundantAggregate),
		removeNoops,
	)
	mainBatches = []batch{
		once(
			up("", pure(inlineSingleUse)),
			rule{"", (*optimizer).joinLaterals},
			updateNullability,
			down("", pure(absorbHints)),
			up("", (*optimizer).pullOutExpressions),
			up("", (*optimizer).simplifySubqueries),
			up("EliminateDistinct", (*optimizer).eliminateDistinct),
			removeNoops,
			combineUnions,
			up("RemoveNoopUnion", pure(dropRepeatedInputs)),
		),
		localRelations,
		once(
			up("", (*optimizer).optimizeSubqueries),
			up("", (*optimizer).replaceSetOperation),
			up("RemoveLiteralFromGroupExpressions", pure(removeConstantKeys)),
		),
		operators,
		once(up("InferFiltersFromGenerate", (*optimizer).filterEmptyArrays), down("InferFiltersFromConstraints", (*optimizer).inferFilters)),
		operators,
		repeated(down("PushExtraPredicateThroughJoin", (*optimizer).pushImpliedPredicates), pushPredicates),
		once(up("EliminateSorts", pure(eliminateSorts)), up("", (*optimizer).expandDistinctAggregates)),
		localRelations,
		repeated(rule{"OptimizeOneRowPlan", pure(OptimizeOneRowPlan)}),
		// These joins come late, so they are not reordered and no filter is inferred from them.
		once(
			up("", (*optimizer).joinPredicateSubqueries),
			down("PushPredicateThroughJoin", pure(pushPredicateThroughJoin)),
			pushLimits, pruneColumns, collapseProjects, removeNoops,
		),
	}
	finalBatches = []batch{
		once(
			up("", pure(normalizeFloatKeys)),
			up("", (*optimizer).insertPartitionPruning),
			rule{"MergeScalarSubqueries", (*optimizer).mergeSubqueries},
		),
		repeated(pushPredicates),
		once(down("", pure(dropStrandedPruning)), pruneFilters, pruneColumns, pushLimits, pushPredicates, pushProjectLimit, removeNoops),
		once(down("InferWindowGroupLimit", (*optimizer).limitWindowGroups), pushLimits, pushLimitsWindow, toLocalRelation, eliminateLimits),
		once(up("", (*optimizer).shuffleShared)),
	}
}
