package sql

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/types"
)

// prefix writes an expression with each operator before its operands.
func prefix(e Expr) string {
	switch e := e.(type) {
	case *Name:
		return strings.Join(e.Parts, ".")
	case *Literal:
		return e.Type + ":" + e.Text
	case *Interval:
		return fmt.Sprint(e.Parts, e.To)
	case *Cast:
		return prefix(e.Input) + "::" + e.Type.Text
	case *Call:
		return "(" + e.Name + " " + prefixes(e.Args) + ")"
	}
	return fmt.Sprintf("%T", e)
}

func prefixes(list []Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = prefix(e)
	}
	return strings.Join(texts, " ")
}

func parseSelect(t *testing.T, text string) *Select {
	t.Helper()
	statement, err := Parse(Source{Text: text})
	require.NoError(t, err, text)
	return statement.(*Query).Body.(*Select)
}

var expressions = map[string]string{
	"a + b * c - d":                       "(- (+ a (* b c)) d)",
	"a or b and not c = d":                "(or a (and b (not (= c d))))",
	"a and b and c and d":                 "(and (and a b) (and c d))",
	"a | b ^ c & d << e":                  "(| a (^ b (& c (shiftleft d e))))",
	"a not between b and c and d":         "(and (not (between a b c)) d)",
	"a = b is not null":                   "(isnotnull (= a b))",
	"a is distinct from b":                "(not (<=> a b))",
	"a not like any (b, c)":               "(or (not (like a b)) (not (like a c)))",
	"a -1":                                "(- a integer:1)",
	"-1L * -a":                            "(* bigint:-1 (negative a))",
	"f(1.5, .5, 1e3, 2BD, 3y, 1.f, 1day)": "(f decimal:1.5 decimal:.5 double:1e3 decimal:2 tinyint:3 float:1. 1day)",
	`'it''s' "\u00e9\t\%" r'\n'`:          "string:it'sé\t\\%\\n",
	"`a``b`.c[d]::array<decimal(3, 1)>":   "([] a`b.c d)::array<decimal(3,1)>",
	"interval 1 day -2 hours - 3":         "(- [{1 day} {-2 hour}] integer:3)",
	"interval -'1 02' day to hour":        "[{-1 02 day}]hour",
	"interval '2 weeks'":                  "[{2 week}]",
	"trim(leading a from b)":              "(ltrim a b)",
	"substring(a from b for c)":           "(substring a b c)",
	"position(a in b)":                    "(position a b)",
	"extract(year from date '2020')":      "(extract string:year date:2020)",
	"datediff(day, a, b)":                 "(timestampdiff string:DAY a b)",
	"((select 1) + 2)":                    "(+ *sql.Subquery integer:2)",
	"((select 1) union (select 2))":       "*sql.Subquery",
	"a in ((select 1), 2)":                "(in a *sql.Subquery integer:2)",
	"a /* x /* y */ z */ + -- w\n b":      "(+ a b)",
}

func TestExpressions(t *testing.T) {
	for text, want := range expressions {
		assert.Equal(t, want, prefix(parseSelect(t, "select "+text).Items[0].Expr), text)
	}
}

func TestGroupingSets(t *testing.T) {
	for text, want := range map[string]string{
		"rollup(a, (b, c))":                 "a b c|a|",
		"a, b with cube":                    "a b|a|b|",
		"a, rollup(b)":                      "a b|a",
		"grouping sets ((), a, cube(b))":    "|a|b|",
		"a, b grouping sets ((a, b), (b))":  "a b|b",
		"grouping sets (a, b), rollup(c+d)": "a (+ c d)|a|b (+ c d)|b",
	} {
		var sets []string
		for _, set := range parseSelect(t, "select 1 from t group by "+text).GroupBy.Sets {
			sets = append(sets, prefixes(set))
		}
		assert.Equal(t, want, strings.Join(sets, "|"), text)
	}
}

func TestSettings(t *testing.T) {
	for text, want := range map[string]Set{
		"set a.b=64MB":                {Key: "a.b", Value: "64MB", HasValue: true},
		"SET `a.b` = -1 -- off\r\n ;": {Key: "a.b", Value: "-1", HasValue: true},
		"set a=x,y=z":                 {Key: "a", Value: "x,y=z", HasValue: true},
		"set a=":                      {Key: "a", HasValue: true},
		"set a":                       {Key: "a"},
	} {
		got, err := Parse(Source{Text: text})
		require.NoError(t, err)
		want.Pos = Pos{1, 1}
		assert.Equal(t, &want, got)
	}
}

func TestSplit(t *testing.T) {
	script := "\uFEFFselect 'é;', `;`; ;\r\n-- only; a comment\r\n  select /* ; */ 2;/* end */"
	assert.Equal(t, []Source{{"select 'é;', `;`", Pos{1, 1}}, {"select /* ; */ 2", Pos{3, 3}}}, Split(script))
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text, condition, says string
		at                    Pos
	}{
		{"select a,\r\n from t", syntaxError, "'from'", Pos{2, 2}},
		{"select 'é' + (1", syntaxError, "end of input", Pos{1, 16}},
		{"select 'a", syntaxError, "never closed", Pos{1, 8}},
		{"select 1 /* a", "UNCLOSED_BRACKETED_COMMENT", "never closed", Pos{1, 10}},
		{"select 1 a b", syntaxError, "'b'", Pos{1, 12}},
		{"\xff\xfes\x00", syntaxError, "UTF-8", Pos{1, 1}},
		{"select * from t pivot (sum(a) for b in (1))", "UNSUPPORTED_FEATURE", "PIVOT", Pos{1, 17}},
		{"delete from t", "UNSUPPORTED_FEATURE", "DELETE", Pos{1, 1}},
		{"set a b", "INVALID_SET_SYNTAX", "key=value", Pos{1, 1}},
		{"select " + strings.Repeat("(", 2*MaxDepth), "FAILED_TO_PARSE_TOO_COMPLEX", "1000", Pos{1, 8 + MaxDepth}},
		{"select " + strings.Repeat("~", 2*MaxDepth), "FAILED_TO_PARSE_TOO_COMPLEX", "1000", Pos{1, 7 + MaxDepth}},
		{"select 1 group by cube(a,b,c,d,e,f,g,h,i,j,k,l,m)", "GROUPING_SIZE_LIMIT_EXCEEDED", "4096", Pos{1, 50}},
		{"select " + strings.Repeat(" ", MaxStatementBytes), "STATEMENT_TOO_LARGE", "limit", Pos{1, 1}},
	} {
		_, err := Parse(Source{Text: c.text})
		var got *types.Error
		require.ErrorAs(t, err, &got, c.says)
		assert.Equal(t, c.condition, got.Condition, c.says)
		assert.Contains(t, got.Message, c.says)
		assert.Equal(t, c.at, Pos{got.Line, got.Column}, c.says)
	}
}

func FuzzParse(f *testing.F) {
	for text := range expressions {
		f.Add("select " + text)
	}
	f.Add(`create or replace temp view v (a int) using csv options (path 'x', header = true); set a = b; cache lazy table c as
		with w (a) as (values (1), (2)) select /*+ broadcast(w), rebalance */ * except (a), sum(distinct a) filter (where a > 0)
		over (partition by a order by a desc nulls last rows between 1 preceding and current row) from w left anti join range(3) r
		using (a) lateral view outer explode(a) x as y where exists (table w) group by rollup(a) having case a when 1 then 2 end
		union all select 1 order by 1 limit 2 offset 3; explain cost insert overwrite directory 'd' using parquet from t select 1`)
	f.Fuzz(func(t *testing.T, script string) {
		for _, src := range Split(script) {
			statement, err := Parse(src)
			if err == nil {
				require.NotNil(t, statement)
				continue
			}
			var located *types.Error
			require.ErrorAs(t, err, &located)
			require.GreaterOrEqual(t, located.Line, src.Start.Line)
		}
	})
}
