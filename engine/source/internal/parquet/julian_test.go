package parquet

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func TestOldSparksDatesKeepTheirNames(t *testing.T) {
	column := Column{Type: types.Of(types.Date), physical: storedInt32, width: 4}
	assert.False(t, usesJulianCalendar(&column, nil))
	assert.False(t, usesJulianCalendar(&column, map[string]string{"version": "4.1.2", "legacyINT96": ""}))
	assert.True(t, usesJulianCalendar(&column, map[string]string{"version": "4.1.2", "legacyDateTime": ""}))
	column.julian = usesJulianCalendar(&column, map[string]string{"version": "2.4.8"})

	for day, want := range map[int32]string{-719164: "0001-01-01", -354280: "1000-01-01", -141428: "1582-10-04", -141427: "1582-10-15", 0: "1970-01-01"} {
		v, err := stored{data: memory.Bytes([]int32{day}), count: 1}.decode(&column, nil, new(vector.Buffer))
		require.NoError(t, err)
		assert.Equal(t, want, time.Unix(v.Slots[0]*86400, 0).UTC().Format(time.DateOnly))
	}

	column = Column{Type: types.Of(types.Timestamp), physical: storedInt64, width: 8, unit: micros, julian: true}
	_, err := stored{data: memory.Bytes([]int64{0, -3e15}), count: 2}.decode(&column, nil, new(vector.Buffer))
	assert.ErrorContains(t, err, "before 1900")
}
