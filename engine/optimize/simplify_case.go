package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
)

// simplifyCase drops the branches that cannot be taken, and a CASE that chooses nothing or only restates its condition.
func (*optimizer) simplifyCase(e *expr.Expr) *expr.Expr {
	if !e.Is(expr.Case) {
		return e
	}
	var args []*expr.Expr
	otherwise := e.Args[len(e.Args)-1]
	for branch := range slices.Chunk(e.Args[:len(e.Args)-1], 2) {
		if branch[0].IsBool(true) {
			otherwise = branch[1]
			break
		}
		if cond := asCondition(branch[0]); !isLiteral(cond) {
			args = append(args, cond, branch[1])
		}
	}
	if len(args) == 0 {
		return otherwise
	}
	e = withArgs(e, append(args, otherwise))
	switch {
	case all(expr.CaseResults(e), otherwise.Same) && expr.Deterministic(e):
		return otherwise
	case len(args) == 2 && args[1].IsBool(true) && otherwise.IsBool(false):
		return isTrue(args[0])
	case len(args) == 2 && args[1].IsBool(false) && otherwise.IsBool(true):
		return not(isTrue(args[0]))
	}
	return e
}

func isTrue(cond *expr.Expr) *expr.Expr {
	if !cond.Nullable {
		return cond
	}
	return expr.NewPredicate(expr.NullSafeEqual, cond, expr.NewBool(true))
}

// entersBranches lists the calls beside comparisons that Spark moves into a CASE.
var entersBranches = []string{expr.IsNull, expr.IsNotNull, expr.Cast, expr.Like, "+", "-", "*", "/", "%", "div", "abs", "upper", "lower", "length", "round"}

// pushIntoBranches rewrites CASE WHEN c THEN 1 ELSE 0 END = 1 to CASE WHEN c THEN 1 = 1 ELSE 0 = 1 END, whose results fold.
// At most one of them may be left to compute.
func (*optimizer) pushIntoBranches(e *expr.Expr) *expr.Expr {
	at := slices.IndexFunc(e.Args, func(arg *expr.Expr) bool { return !isLiteral(arg) })
	if at < 0 || !e.Args[at].Is(expr.Case) || !all(e.Args[at+1:], isLiteral) || !isComparison(e) && !slices.Contains(entersBranches, e.Name) {
		return e
	}
	if _, computed := split(expr.CaseResults(e.Args[at]), expr.Foldable); len(computed) > 1 {
		return e
	}
	branches := slices.Clone(e.Args[at].Args)
	for i, result := range branches {
		if i%2 == 1 || i == len(branches)-1 {
			branches[i] = withArgs(e, slices.Replace(slices.Clone(e.Args), at, at+1, result))
		}
	}
	return expr.NewCase(branches...)
}
