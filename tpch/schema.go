package tpch

import (
	"strings"

	"github.com/aqebench/aqebench/internal/tablefile"
)

// Tables returns the names of the eight tables.
func Tables() []string {
	return []string{"region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"}
}

// Schema returns a table's columns and their types, as CREATE TEMP VIEW takes them.
func Schema(table string) string {
	sqlTypes := map[tablefile.Kind]string{
		tablefile.Int: "int", tablefile.Bigint: "bigint", tablefile.Money: "decimal(15,2)", tablefile.Date: "date", tablefile.String: "string",
	}
	var columns []string
	for _, column := range columnsOf(table) {
		columns = append(columns, column.Name+" "+sqlTypes[column.Kind])
	}
	return strings.Join(columns, ", ")
}

// columnsOf returns a table's columns. Those with few values get a dictionary.
func columnsOf(table string) []tablefile.Column {
	const bigint, integer, money, date, text = tablefile.Bigint, tablefile.Int, tablefile.Money, tablefile.Date, tablefile.String
	many := func(name string, kind tablefile.Kind) tablefile.Column {
		return tablefile.Column{Name: name, Kind: kind}
	}
	few := func(name string, kind tablefile.Kind) tablefile.Column {
		return tablefile.Column{Name: name, Kind: kind, Dictionary: true}
	}
	return map[string][]tablefile.Column{
		"region": {many("r_regionkey", bigint), many("r_name", text), many("r_comment", text)},
		"nation": {many("n_nationkey", bigint), many("n_name", text), many("n_regionkey", bigint), many("n_comment", text)},
		"supplier": {
			many("s_suppkey", bigint), many("s_name", text), many("s_address", text), few("s_nationkey", bigint),
			many("s_phone", text), many("s_acctbal", money), many("s_comment", text),
		},
		"customer": {
			many("c_custkey", bigint), many("c_name", text), many("c_address", text), few("c_nationkey", bigint),
			many("c_phone", text), many("c_acctbal", money), few("c_mktsegment", text), many("c_comment", text),
		},
		"part": {
			many("p_partkey", bigint), many("p_name", text), few("p_mfgr", text), few("p_brand", text), few("p_type", text),
			few("p_size", integer), few("p_container", text), many("p_retailprice", money), many("p_comment", text),
		},
		"partsupp": {
			many("ps_partkey", bigint), many("ps_suppkey", bigint), few("ps_availqty", integer),
			many("ps_supplycost", money), many("ps_comment", text),
		},
		"orders": {
			many("o_orderkey", bigint), many("o_custkey", bigint), few("o_orderstatus", text), many("o_totalprice", money),
			few("o_orderdate", date), few("o_orderpriority", text), few("o_clerk", text), few("o_shippriority", integer),
			many("o_comment", text),
		},
		"lineitem": {
			many("l_orderkey", bigint), many("l_partkey", bigint), few("l_suppkey", bigint), few("l_linenumber", integer),
			few("l_quantity", money), many("l_extendedprice", money), few("l_discount", money), few("l_tax", money),
			few("l_returnflag", text), few("l_linestatus", text),
			few("l_shipdate", date), few("l_commitdate", date), few("l_receiptdate", date),
			few("l_shipinstruct", text), few("l_shipmode", text), many("l_comment", text),
		},
	}[table]
}
