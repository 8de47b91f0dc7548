package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/analyze"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
)

// relation is what a name stands for: a table or a view, and perhaps its cache.
type relation struct {
	table func() (plan.Table, error)
	view  *analyze.View
	cache *cache
}

func (st *state) define(name string, r relation) {
	st.relations = maps.Clone(st.relations)
	st.relations[strings.ToLower(name)] = r
}

func (st *state) lookup(name string) (relation, bool) {
	r, found := st.relations[strings.ToLower(name)]
	return r, found
}

// catalog is one statement's view of the session. A table is looked at once, so every mention of it sees the same files.
type catalog struct {
	state
	tables map[string]plan.Table
	// err says why a table that was asked for could not be opened.
	err error
}

func newCatalog(st state) *catalog { return &catalog{state: st, tables: map[string]plan.Table{}} }

func (c *catalog) Table(name string) plan.Table {
	r := c.relations[name]
	switch {
	case c.tables[name] != nil:
	case r.cache != nil:
		return &r.cache.Cache
	case r.table == nil:
		return nil
	default:
		table, err := r.table()
		if err == nil {
			table, err = source.Refresh(table)
		}
		if err != nil {
			c.err = err
			return nil
		}
		c.tables[name] = table
	}
	return c.tables[name]
}

func (c *catalog) View(name string) *analyze.View { return c.relations[name].view }

func (c *catalog) Files(format, path string) (plan.Table, error) {
	key := format + "\x00" + path
	if c.tables[key] == nil {
		table, err := source.Open(path, path, source.Options{Format: format, Zone: conf.TimeZone.Get(c.settings)})
		if err != nil {
			return nil, err
		}
		c.tables[key] = table
	}
	return c.tables[key], nil
}

func (c *catalog) Names() []string { return slices.Sorted(maps.Keys(c.relations)) }

// blame returns the reason that a table could not be opened, in place of the error that it was not found.
func (c *catalog) blame(err error) error { return cmp.Or(c.err, err) }

// pin makes a name stand for a table in this statement alone.
func (c *catalog) pin(name string, table plan.Table) { c.tables[strings.ToLower(name)] = table }

// pinRefreshed takes over another catalog's tables, as they are now.
func (c *catalog) pinRefreshed(tables map[string]plan.Table) (err error) {
	for key, table := range tables {
		if c.tables[key], err = source.Refresh(table); err != nil {
			return err
		}
	}
	return nil
}
