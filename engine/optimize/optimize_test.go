package optimize_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/analyze"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/optimize"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// letters is a table of nullable int columns, each named by a letter of its name. The last comes from folders.
type letters struct{ name string }

func (l *letters) Name() string        { return l.name }
func (*letters) Format() string        { return "parquet" }
func (*letters) PartitionColumns() int { return 1 }
func (*letters) Size() int64           { return 1 << 30 }

func (l *letters) Schema() (fields []types.Field) {
	for name := range strings.SplitSeq(l.name, "") {
		fields = append(fields, types.Field{Name: name, Type: types.Of(types.Int), Nullable: true})
	}
	return fields
}

// catalog has a table of every name.
type catalog map[string]plan.Table

func (catalog) View(string) *analyze.View                { return nil }
func (catalog) Files(string, string) (plan.Table, error) { return nil, errors.ErrUnsupported }
func (catalog) Names() []string                          { return nil }

func (c catalog) Table(name string) plan.Table {
	if c[name] == nil {
		c[name] = &letters{name}
	}
	return c[name]
}

func optimized(t testing.TB, query string, settings *conf.Settings) *plan.Node {
	statement, err := sql.Parse(sql.Source{Text: query})
	require.NoError(t, err)
	ids := &expr.IDs{}
	root, err := analyze.Query(statement.(*sql.Query), catalog{}, settings, ids)
	require.NoError(t, err)
	root, err = optimize.Plan(root, settings, ids)
	require.NoError(t, err)
	return root
}

// TestRules prints optimized plans. With by=RULE, excluding that rule must give another plan.
func TestRules(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			require.Equal(t, "optimize", d.Cmd, d.Pos)
			text := plan.Text(optimized(t, d.Input, conf.Defaults()), plan.StableStyle)
			for _, arg := range d.CmdArgs {
				require.Equal(t, "by", arg.Key, d.Pos)
				without, err := conf.Defaults().With(conf.ExcludedRules.Key, "org.apache.spark.sql.catalyst.optimizer."+arg.SingleVal(t))
				require.NoError(t, err)
				require.NotEqual(t, text, plan.Text(optimized(t, d.Input, without), plan.StableStyle), d.Pos)
			}
			return text
		})
	})
}

func BenchmarkPlan(b *testing.B) {
	const query = `select b, sum(c * (1 - f)) from abcdefg, hijklmn, opq, rst, uvw
		where a = h and i = o and p = r and s = u and v in (1, 2) and d between 3 and 4
		and e < (select avg(y) from xyz where x = a) and exists (select 1 from xyz where z = j)
		group by b order by 2 desc limit 10`
	b.ReportAllocs()
	for b.Loop() {
		optimized(b, query, conf.Defaults())
	}
}
