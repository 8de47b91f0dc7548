package plan

import (
	"context"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Cache is a table that CACHE TABLE holds in memory.
type Cache struct {
	TableName string
	Fields    []types.Field
	// Estimate is the size of the cached query, which stands until the cache is filled.
	Estimate int64
	// Filled returns the rows, or nil before the first Fill has ended.
	Filled func() *CachedRows
	// Fill runs the cached query unless it has run already.
	Fill func(context.Context) error
}

// CachedRows is the content of a cache.
type CachedRows struct {
	// Partitions holds batches that have all the table's columns.
	Partitions [][]*vector.Batch
	Rows, Size int64
	// Partitionings and Order describe the rows in terms of Columns, the cached query's output.
	Columns       []*expr.Expr
	Partitionings []Partitioning
	Order         []SortKey
}

// Name implements Table.
func (c *Cache) Name() string { return c.TableName }

// Format implements Table.
func (*Cache) Format() string { return "cache" }

// Schema implements Table.
func (c *Cache) Schema() []types.Field { return c.Fields }

// PartitionColumns implements Table.
func (*Cache) PartitionColumns() int { return 0 }

// Size implements Table.
func (c *Cache) Size() int64 {
	if rows := c.Filled(); rows != nil {
		return rows.Size
	}
	return c.Estimate
}
