package parquet

import (
	"bytes"
	"fmt"

	"github.com/aqebench/aqebench/engine/types"
)

const maxSchemaDepth = 100

// physical is a way of storing values.
type physical int64

const (
	storedBoolean physical = iota
	storedInt32
	storedInt64
	storedInt96
	storedFloat
	storedDouble
	storedBytes
	storedFixedBytes
	storedGroup physical = -1
)

// The repetitions of a schema element.
const (
	required = iota
	optional
	repeated
)

// annotation is the meaning of stored values. The numbers are those of the LogicalType union's fields.
type annotation int

const (
	plainMeaning     annotation = 0
	meansString      annotation = 1
	meansMap         annotation = 2
	meansList        annotation = 3
	meansEnum        annotation = 4
	meansDecimal     annotation = 5
	meansDate        annotation = 6
	meansTime        annotation = 7
	meansTimestamp   annotation = 8
	meansInterval    annotation = 9
	meansInteger     annotation = 10
	meansOnlyNull    annotation = 11
	meansJSON        annotation = 12
	meansBSON        annotation = 13
	meansUUID        annotation = 14
	meansHalfPrecise annotation = 15
)

// The units of a timestamp.
const (
	millis = iota + 1
	micros
	nanos
)

// element is a node of the schema.
type element struct {
	name                 []byte
	physical             physical
	length               int64
	repetition, children int64
	annotation           annotation
	precision, scale     int64
	bits, unit           int64
	unsigned, local      bool
}

// Column is a top-level field of a file.
type Column struct {
	Name string
	Type types.Type
	// Unsupported names the column's type if it cannot be read.
	Unsupported string

	leaf     int
	physical physical
	// width is the length of a stored value, or 0 if that varies.
	width    int
	unsigned bool
	unit     int64
	// julian marks dates or timestamps that are counted in the Julian calendar before October 1582.
	julian bool
	// definedAt is the definition level of a value that is not NULL, and listsAt that of each enclosing list, outermost first.
	definedAt int32
	listsAt   []int32
}

// valueType is the type of the stored values: that of a list's innermost elements.
func (c *Column) valueType() types.Type {
	t := c.Type
	for range c.listsAt {
		t = t.Elem()
	}
	return t
}

func parseElement(t *thrift) element {
	e := element{physical: storedGroup}
	for id := range t.fields() {
		switch id {
		case 1:
			e.physical = physical(t.int())
		case 2:
			e.length = t.int()
		case 3:
			e.repetition = t.int()
		case 4:
			e.name = t.bytes()
		case 5:
			e.children = t.int()
		case 6:
			e.setConvertedType(t.int())
		case 7:
			e.scale = t.int()
		case 8:
			e.precision = t.int()
		case 10:
			for meaning := range t.fields() {
				e.parseLogicalType(t, annotation(meaning))
			}
		}
	}
	return e
}

// setConvertedType applies the older form of annotation.
func (e *element) setConvertedType(code int64) {
	meanings := [...]annotation{
		0: meansString, 1: meansMap, 2: meansMap, 3: meansList, 4: meansEnum, 5: meansDecimal, 6: meansDate,
		7: meansTime, 8: meansTime, 9: meansTimestamp, 10: meansTimestamp, 19: meansJSON, 20: meansBSON, 21: meansInterval,
	}
	switch {
	case code >= 11 && code <= 18:
		e.annotation, e.bits, e.unsigned = meansInteger, 8<<((code-11)%4), code <= 14
	case code >= 0 && code < int64(len(meanings)):
		e.annotation, e.unit = meanings[code], code-9+millis
	}
}

func (e *element) parseLogicalType(t *thrift, meaning annotation) {
	e.annotation = meaning
	for id := range t.fields() {
		switch {
		case meaning == meansDecimal && id == 1:
			e.scale = t.int()
		case meaning == meansDecimal && id == 2:
			e.precision = t.int()
		case meaning == meansInteger && id == 1:
			e.bits = t.int()
		case meaning == meansInteger && id == 2:
			e.unsigned = !t.bool()
		case meaning == meansTimestamp && id == 1:
			e.local = !t.bool()
		case meaning == meansTimestamp && id == 2:
			for unit := range t.fields() {
				e.unit = int64(unit)
			}
		}
	}
}

// setColumns reads the schema, a tree whose nodes are listed parents first.
func (f *Footer) setColumns(schema []element) error {
	if len(schema) == 0 {
		return damaged("it has no schema")
	}
	rest := schema[1:]
	for range schema[0].children {
		nodes, leaves := measureSubtree(rest, 0)
		if nodes == 0 {
			return damaged("its schema is not a tree of at most %d levels", maxSchemaDepth)
		}
		c := Column{Name: string(rest[0].name), leaf: f.leaves}
		c.Type, c.Unsupported = c.describe(rest[:nodes])
		f.Columns, f.leaves, rest = append(f.Columns, c), f.leaves+leaves, rest[nodes:]
	}
	return nil
}

// measureSubtree returns no nodes if the list does not start with a whole tree.
func measureSubtree(list []element, depth int) (nodes, leaves int) {
	switch {
	case len(list) == 0 || depth > maxSchemaDepth:
		return 0, 0
	case list[0].children == 0 && list[0].physical != storedGroup:
		return 1, 1
	}
	nodes = 1
	for range list[0].children {
		moreNodes, moreLeaves := measureSubtree(list[nodes:], depth+1)
		if moreNodes == 0 {
			return 0, 0
		}
		nodes, leaves = nodes+moreNodes, leaves+moreLeaves
	}
	return nodes, leaves
}

// describe follows a field down to its leaf. It returns the field's type, or else the name of what it cannot read.
func (c *Column) describe(tree []element) (t types.Type, unsupported string) {
	e := tree[0]
	if e.repetition == optional {
		c.definedAt++
	}
	switch {
	case e.repetition == repeated:
		c.listsAt, c.definedAt = append(c.listsAt, c.definedAt), c.definedAt+1
		tree[0].repetition = required
		t, unsupported = c.describe(tree)
		return types.ArrayOf(t), unsupported
	case e.annotation == meansList && e.children == 1 && tree[1].repetition == repeated:
		// The repeated node is a wrapper around the element, except in the older layouts.
		wrapper := tree[1]
		if wrapper.children != 1 || string(wrapper.name) == "array" || bytes.HasSuffix(wrapper.name, []byte("_tuple")) {
			return c.describe(tree[1:])
		}
		c.listsAt, c.definedAt = append(c.listsAt, c.definedAt), c.definedAt+1
		t, unsupported = c.describe(tree[2:])
		return types.ArrayOf(t), unsupported
	case e.annotation == meansMap:
		return t, "map"
	case e.children != 0 || e.physical == storedGroup:
		return t, "struct"
	}
	return c.describeLeaf(e)
}

func (c *Column) describeLeaf(e element) (_ types.Type, unsupported string) {
	c.physical, c.unsigned, c.unit = e.physical, e.unsigned, e.unit
	isInteger, isBytes := e.physical == storedInt32 || e.physical == storedInt64, e.physical >= storedBytes
	switch {
	case e.physical == storedFixedBytes && e.length > 0 && e.length <= maxPageBytes:
		c.width = int(e.length)
	case e.physical >= storedBoolean && e.physical <= storedBytes:
		c.width = [...]int{1, 4, 8, 12, 4, 8, 0}[e.physical]
	default:
		return types.Type{}, fmt.Sprintf("physical type %d", e.physical)
	}
	switch e.annotation {
	case plainMeaning, meansOnlyNull, meansBSON, meansUUID:
		kinds := [...]types.Kind{types.Boolean, types.Int, types.BigInt, types.Timestamp, types.Float, types.Double, types.Binary, types.Binary}
		return types.Of(kinds[e.physical]), ""
	case meansString, meansEnum, meansJSON:
		return types.Of(types.String), nameUnless(isBytes, "string")
	case meansDate:
		return types.Of(types.Date), nameUnless(e.physical == storedInt32, "date")
	case meansInteger:
		return integerType(e), nameUnless(isInteger, "integer")
	case meansTimestamp:
		kind := types.Timestamp
		if e.local {
			kind = types.TimestampNTZ
		}
		return types.Of(kind), nameUnless(e.physical == storedInt64 && e.unit >= millis && e.unit <= nanos, "timestamp")
	case meansDecimal:
		if (isInteger || isBytes) && e.precision >= max(1, e.scale) && e.scale >= 0 && e.precision <= types.MaxPrecision {
			return types.DecimalOf(int(e.precision), int(e.scale)), ""
		}
		return types.Type{}, fmt.Sprintf("decimal(%d,%d)", e.precision, e.scale)
	case meansTime:
		return types.Type{}, "time"
	case meansInterval:
		return types.Type{}, "interval"
	case meansHalfPrecise:
		return types.Type{}, "float16"
	}
	return types.Type{}, fmt.Sprintf("logical type %d", e.annotation)
}

func nameUnless(valid bool, meaning string) string {
	if valid {
		return ""
	}
	return meaning + " in a form that the format does not define"
}

// integerType gives an unsigned integer the next wider type, as Spark does.
func integerType(e element) types.Type {
	kind := types.Int
	switch {
	case e.physical == storedInt64 && e.unsigned:
		return types.DecimalOf(20, 0)
	case e.physical == storedInt64:
		kind = types.BigInt
	case e.bits == 8:
		kind = types.TinyInt
	case e.bits == 16:
		kind = types.SmallInt
	}
	if e.unsigned {
		kind++
	}
	return types.Of(kind)
}
