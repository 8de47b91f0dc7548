package expr

import (
	"strconv"

	"github.com/aqebench/aqebench/engine/types"
)

// FormatValue returns a value that is not NULL as CAST(... AS STRING) does.
func FormatValue(_ Env, t types.Type, v types.Value) string {
	if t.IsBytes() {
		return v.Str
	}
	return strconv.FormatInt(v.Int, 10)
}
