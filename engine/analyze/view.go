package analyze

import (
	"errors"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// View is a named query. As in Spark, the tables it names are looked up again at each use,
// while its columns and the settings that give its expressions their meaning stay as they were.
type View struct {
	name     string
	query    *sql.Query
	settings *conf.Settings
	sources  []*expr.Expr // the query's columns at creation
	names    []string     // the view's name for each
}

// NewView checks the query of a CREATE VIEW statement and returns the view.
func NewView(def *sql.CreateView, catalog Catalog, settings *conf.Settings) (*View, error) {
	view := &View{name: strings.ToLower(def.Name), query: def.Query, settings: settings}
	a := newAnalyzer(catalog, settings, &expr.IDs{})
	if def.Replace {
		a.openViews = []string{view.name}
	}
	view.sources = a.query(def.Query, context{}).node.Output
	for _, column := range def.Columns {
		view.names = append(view.names, column.Name)
	}
	if def.Columns == nil {
		for _, column := range view.sources {
			view.names = append(view.names, column.Name)
		}
	}
	if len(view.names) != len(view.sources) {
		condition := "CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS"
		if len(view.names) < len(view.sources) {
			condition = "CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"
		}
		a.failf(def.Pos, condition, "The view has %d column names, and its query %d columns.", len(view.names), len(view.sources))
	}
	seen := map[string]bool{}
	for _, name := range view.names {
		if seen[strings.ToLower(name)] {
			a.failf(def.Pos, "COLUMN_ALREADY_EXISTS", "The view has two columns named %s.", quoted(name))
		}
		seen[strings.ToLower(name)] = true
	}
	if a.err != nil {
		return nil, a.err
	}
	return view, nil
}

func (a *analyzer) useView(pos sql.Pos, view *View) *plan.Node {
	env, open := a.env, a.openViews
	a.env, a.openViews = expr.NewEnv(view.settings), append(slices.Clip(open), view.name)
	a.env.Now = env.Now
	node := a.query(view.query, context{}).node
	a.env, a.openViews = env, open
	if inner, ok := errors.AsType[*types.Error](a.err); ok && len(open) == 0 {
		// The view's own positions may be those of another script.
		a.err = pos.Errorf(inner.Condition, "In view %s: %s", quoted(view.name), inner.Message)
	} else if ok {
		a.err = pos.Errorf(inner.Condition, "%s", inner.Message)
	}

	unused := slices.Clone(node.Output)
	list := make([]*expr.Expr, len(view.sources))
	for i, source := range view.sources {
		at := slices.IndexFunc(unused, func(column *expr.Expr) bool { return strings.EqualFold(column.Name, source.Name) })
		if at < 0 {
			a.failf(pos, "INCOMPATIBLE_VIEW_SCHEMA_CHANGE", "The query of view %s no longer has the column %s.", quoted(view.name), quoted(source.Name))
			return node
		}
		if wider, _ := expr.CommonType(a.env, unused[at].Type, source.Type); wider != source.Type {
			a.failf(pos, "CANNOT_UP_CAST_DATATYPE", "Column %s of view %s was %v and is now %v.", quoted(source.Name), quoted(view.name), source.Type, unused[at].Type)
		}
		list[i] = a.named(a.cast(pos, unused[at], source.Type), view.names[i])
		unused = slices.Delete(unused, at, at+1)
	}
	return plan.Projected(node, list)
}

// cte is a common table expression, linked to those that it can see.
type cte struct {
	def     *sql.CTE
	context context
	uses    int
	// random is the plan of its first use, if that may have random values, which every use must share.
	random *plan.Node
}

func (c *cte) find(name string) *cte {
	for c != nil && !strings.EqualFold(c.def.Name, name) {
		c = c.context.ctes
	}
	return c
}

// defineCTEs returns c with a WITH clause's entries added.
func (a *analyzer) defineCTEs(defs []sql.CTE, c context) context {
	seen := map[string]bool{}
	for i, def := range defs {
		if seen[strings.ToLower(def.Name)] {
			a.failf(def.Pos, "DUPLICATED_CTE_NAMES", "WITH defines %s twice.", quoted(def.Name))
		}
		seen[strings.ToLower(def.Name)] = true
		c.ctes = &cte{def: &defs[i], context: c}
	}
	return c
}

// useCTE inlines a common table expression, as Spark does.
func (a *analyzer) useCTE(common *cte, user context) *plan.Node {
	if common.uses++; common.random != nil {
		a.random = true
		return common.random.WithNewIDs(a.ids)
	}
	c, metRandom := common.context, a.random
	if c.outer != user.outer {
		c.outer = nil // its outer references would cross two subqueries
	}
	a.random = false
	node := a.renamed(common.def.Pos, a.query(common.def.Query, c).node, common.def.Columns)
	if a.random && !plan.IsCorrelated(node) {
		node = plan.New(&plan.Shared{Uses: &common.uses}, node)
	}
	if a.random {
		common.random = node
	}
	a.random = a.random || metRandom
	return node
}
