package expr

import (
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
)

func arithmeticFunctions() []function {
	operator := func(names, doc string, nulls nullRule, fails failRule, kernel kernelMaker) function {
		return function{signature: names + "(a any, b any) any", doc: doc, nulls: nulls, fails: fails, resolve: resolveArithmetic, kernel: kernel}
	}
	tried := func(name, operator string) function {
		return function{signature: name + "(a any, b any) any", doc: "a " + operator + " b, or NULL where that would fail.", resolve: tryOf(operator)}
	}
	return []function{
		operator("+", "The sum of numbers or intervals, or a date or time moved forward.", nullIfAny, failsOrWraps, arithmeticKernel),
		operator("-", "The difference of numbers, intervals, dates or times, or a date or time moved back.", nullIfAny, failsOrWraps, arithmeticKernel),
		operator("*", "The product of numbers, or of an interval and a number.", nullIfAny, failsOrWraps, arithmeticKernel),
		operator("/", "The quotient: a decimal for decimals, an interval for an interval, and otherwise a double.", nullAtTimes, failsInANSI, quotientKernel),
		operator("div", "The whole part of the quotient, as a bigint.", nullAtTimes, failsInANSI, wholeDivisionKernel),
		operator("%|mod", "The remainder, with the sign of a.", nullAtTimes, failsInANSI, wholeDivisionKernel),
		operator("pmod", "The remainder, moved by b if it is negative.", nullAtTimes, failsInANSI, wholeDivisionKernel),
		tried("try_add", "+"), tried("try_subtract", "-"), tried("try_multiply", "*"), tried("try_divide", "/"), tried("try_mod", "%"),
		{signature: "negative(x numeric|duration|months) x", doc: "-x.", fails: failsOrWraps, kernel: signKernel(true)},
		{signature: "positive(x numeric|duration|months) x", doc: "x.", resolve: func(_ *resolver, e *Expr) *Expr { return e.Args[0] }},
		{signature: "abs(x numeric|duration|months) x", doc: "x without its sign.", fails: failsOrWraps, kernel: signKernel(false)},
	}
}

func resolveArithmetic(r *resolver, call *Expr) *Expr {
	a, b := call.Args[0].Type, call.Args[1].Type
	if isDatetime(a) || isDatetime(b) || isInterval(a) || isInterval(b) {
		return resolveTimeArithmetic(r, call)
	}
	for i, arg := range call.Args {
		if arg.Type.Kind == types.String && r.Mode == Legacy {
			call.Args[i] = r.cast(arg, doubleType)
		}
	}
	r.narrowLiterals(call)
	a, b = call.Args[0].Type, call.Args[1].Type
	common, ok := CommonType(r.Env, a, b)
	switch {
	case !ok:
		return r.mismatch("BINARY_OP_DIFF_TYPES", call, "the two sides have no common type")
	case common.Kind == types.Null && call.Name != "div":
		common = doubleType
	case common.Kind != types.Null && !common.IsNumeric(), call.Name == "div" && common.IsFloating():
		return r.mismatch("BINARY_OP_WRONG_TYPE", call, "the operator does not take %v", common)
	}
	switch {
	case common.Kind == types.Decimal:
		for i, arg := range call.Args {
			if arg.Type.Kind == types.Null {
				call.Args[i] = r.cast(arg, common)
			} else {
				call.Args[i] = r.cast(arg, asDecimal(arg.Type))
			}
		}
		call.Type = decimalResult(call.Name, call.Args[0].Type, call.Args[1].Type)
		return call
	case call.Name == "div":
		common = bigintType
	case call.Name == "/":
		common = doubleType
	}
	call.Type = common
	r.castArgs(call, common)
	return call
}

// narrowLiterals gives an integer literal beside a decimal only the precision of its digits.
func (r *resolver) narrowLiterals(call *Expr) {
	for i, arg := range call.Args {
		if isValue(arg) && arg.Type.IsIntegral() && arg.Type.Kind != types.TinyInt && call.Args[1-i].Type.Kind == types.Decimal {
			call.Args[i] = NewLiteral(types.DecimalOf(decimal.From64(arg.Value.Int).Digits(), 0), types.DecimalValue(arg.Value.Int))
		}
	}
}

// leastAdjustedScale is how many digits after the point survive when a result needs more than 38 in all.
const leastAdjustedScale = 6

func decimalResult(operator string, a, b types.Type) types.Type {
	aScale, bScale := int(a.Scale), int(b.Scale)
	aWhole, bWhole := int(a.Precision)-aScale, int(b.Precision)-bScale
	var whole, scale int
	switch operator {
	case "div":
		return bigintType
	case "+", "-":
		whole, scale = max(aWhole, bWhole)+1, max(aScale, bScale)
	case "*":
		whole, scale = aWhole+bWhole+1, aScale+bScale
	case "/":
		whole, scale = aWhole+bScale, max(leastAdjustedScale, aScale+int(b.Precision)+1)
	default:
		whole, scale = min(aWhole, bWhole), max(aScale, bScale)
	}
	return types.DecimalOf(whole+scale, min(scale, max(types.MaxPrecision-whole, leastAdjustedScale)))
}
