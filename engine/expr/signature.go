package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/types"
)

// signature is the parsed form of a function's signature.
type signature struct {
	name   string
	params []param
	result string
}

type param struct {
	name      string
	classes   []string // alternatives; a cast goes to the first that it can reach
	byDefault string
	optional  bool
	repeated  bool
	constant  bool
}

// The classes of a parameter that are not a type's name.
const (
	anyClass      = "any"
	commonClass   = "T"        // all such arguments are cast to their common type
	commonArray   = "array<T>" // and so are the elements of these
	numericClass  = "numeric"
	integralClass = "integral"
)

var classKinds = map[string]types.Kind{
	"boolean": types.Boolean, "tinyint": types.TinyInt, "smallint": types.SmallInt, "int": types.Int, "bigint": types.BigInt,
	"decimal": types.Decimal, "float": types.Float, "double": types.Double, "string": types.String, "binary": types.Binary,
	"date": types.Date, "timestamp": types.Timestamp, "timestamp_ntz": types.TimestampNTZ,
	"months": types.YearMonthInterval, "duration": types.DayTimeInterval, "array": types.Array, commonArray: types.Array,
}

func signatureNames(text string) []string {
	names, _, _ := strings.Cut(text, "(")
	if strings.Trim(names, "|") == "" { // the operators spelt with bars
		return []string{names}
	}
	return strings.Split(names, "|")
}

// parseSignature reads "name|alias(parameter, ...) result".
//
// A parameter is "name class", where the class is a type's name (months and duration are the two interval types),
// one of the class constants, or several of these joined by "|". "const" before the class demands a constant,
// "..." after it repeats the parameter, " = 1" or " = 'x'" gives a default, and brackets make it optional without one.
// The result is a type's name, T, array<...>, or the name of the parameter whose type it has.
// With any other result, the entry's resolve sets the type.
func parseSignature(text string) signature {
	open, end := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')')
	s := signature{name: signatureNames(text)[0], result: strings.TrimSpace(text[end+1:])}
	if open+1 == end {
		return s
	}
	for field := range strings.SplitSeq(text[open+1:end], ", ") {
		var p param
		field, p.byDefault, p.optional = strings.Cut(field, " = ")
		if strings.HasPrefix(field, "[") {
			field, p.optional = strings.Trim(field, "[]"), true
		}
		field, p.repeated = strings.CutSuffix(field, "...")
		p.name, field, _ = strings.Cut(field, " ")
		field, p.constant = strings.CutPrefix(field, "const ")
		p.classes = strings.Split(field, "|")
		s.params = append(s.params, p)
	}
	return s
}

func (s signature) takes(count int) bool {
	if count < len(s.params) {
		return s.params[count].optional
	}
	return count == len(s.params) || len(s.params) > 0 && s.params[len(s.params)-1].repeated
}

func (s signature) param(i int) *param { return &s.params[min(i, len(s.params)-1)] }

// matches reports whether the arguments fit without a cast.
func (s signature) matches(args []*Expr) bool {
	if !s.takes(len(args)) {
		return false
	}
	for i, arg := range args {
		if !s.param(i).accepts(arg.Type) {
			return false
		}
	}
	return true
}

func (p *param) accepts(t types.Type) bool {
	return slices.ContainsFunc(p.classes, func(class string) bool {
		switch class {
		case anyClass, commonClass, lambda:
			return true
		case numericClass:
			return t.IsNumeric()
		case integralClass:
			return t.IsIntegral()
		}
		kind, known := classKinds[class]
		return known && kind == t.Kind
	})
}

// target returns the type to which an argument of type t is cast.
func (p *param) target(t types.Type) (types.Type, bool) {
	if p.accepts(t) {
		return t, true
	}
	for _, class := range p.classes {
		if to, ok := implicitCast(t, class); ok {
			return to, true
		}
	}
	return t, false
}

func (p *param) defaultValue() *Expr {
	if n, err := strconv.ParseInt(p.byDefault, 10, 64); err == nil {
		return NewLiteral(classType(p.classes[0]), types.Value{Int: n})
	}
	if p.classes[0] == "boolean" {
		return NewBool(p.byDefault == "true")
	}
	return newString(strings.Trim(p.byDefault, "'"))
}

// classType returns the type that stands for a class when nothing else decides.
func classType(class string) types.Type {
	switch class {
	case numericClass:
		return doubleType
	case integralClass:
		return intType
	case "decimal":
		return types.DecimalOf(38, 18)
	case "months":
		return monthsType
	case "duration":
		return durationType
	case "array", commonArray:
		return types.ArrayOf(types.Type{})
	}
	return types.Of(classKinds[class])
}

func (s signature) resultType(result string, args []*Expr, common types.Type) types.Type {
	if result == commonClass {
		return common
	}
	if elem, ok := strings.CutPrefix(result, "array<"); ok {
		return types.ArrayOf(s.resultType(strings.TrimSuffix(elem, ">"), args, common))
	}
	if _, isType := classKinds[result]; !isType {
		if at := slices.IndexFunc(s.params, func(p param) bool { return p.name == result }); at >= 0 && at < len(args) {
			return args[at].Type
		}
	}
	return classType(result)
}
