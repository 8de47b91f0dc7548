package tpch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine"
)

func TestFractionalAndSkewedDataIsConsistent(t *testing.T) {
	for _, data := range []Data{{Scale: 0.002}, {Scale: 0.002, Skew: 1.5}} {
		dir := t.TempDir()
		require.NoError(t, data.Write(t.Context(), dir, nil))
		assert.True(t, data.IsIn(dir))
		assert.False(t, HasAnswers.IsIn(dir))
		session, err := engine.Open(engine.Options{})
		require.NoError(t, err)
		require.NoError(t, session.RegisterDir(dir))
		value := func(query string) (text string) {
			result, err := session.SQL(t.Context(), query)
			require.NoError(t, err)
			for row := range result.Rows() {
				text = *row[0]
			}
			return text
		}
		assert.Equal(t, "3000", value("SELECT count(*) FROM orders"))
		assert.Equal(t, "1600", value("SELECT count(DISTINCT ps_partkey, ps_suppkey) FROM partsupp"))
		for _, broken := range []string{
			"lineitem ANTI JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey",
			"lineitem ANTI JOIN orders ON l_orderkey = o_orderkey",
			"lineitem ANTI JOIN part ON l_partkey = p_partkey AND l_extendedprice = l_quantity * p_retailprice",
			"partsupp ANTI JOIN supplier ON ps_suppkey = s_suppkey",
			"orders ANTI JOIN customer ON o_custkey = c_custkey AND c_custkey % 3 != 0",
			"customer ANTI JOIN nation ON c_nationkey = n_nationkey AND substr(c_phone, 1, 2) = n_nationkey + 10",
			"supplier ANTI JOIN nation ON s_nationkey = n_nationkey",
		} {
			assert.Equal(t, "0", value("SELECT count(*) FROM "+broken), broken)
		}
		for _, key := range []string{"l_partkey = 1) > 0.3 * count(*) FROM lineitem", "o_custkey = 1) > 0.3 * count(*) FROM orders"} {
			assert.Equal(t, data.Skew > 0, value("SELECT count(*) FILTER (WHERE "+key) == "true", key)
		}
		require.NoError(t, session.Close())
	}
}
