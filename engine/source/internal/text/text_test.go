package text

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDatesAgreeWithGo(t *testing.T) {
	for day := int64(-719528); day < 2932897; day += 97 {
		spelling := time.Unix(day*secondsPerDay, 0).UTC().Format(time.DateOnly)
		got, ok := Date([]byte(spelling))
		require.True(t, ok && got == day, spelling)
	}
	for _, spelling := range []string{"", "1900-02-29", "2024-04-31", "2024-13-01", "2024-00-10", "2024-01/01", "24-01-01", "2024-01-011", "2024-01"} {
		_, ok := Date([]byte(spelling))
		assert.False(t, ok, spelling)
	}
}

func TestNumbersAgreeWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		spelling := make([]byte, random.IntN(21))
		for i := range spelling {
			spelling[i] = "01234567890123456789012345678901234567890123456789..-+e"[random.IntN(55)]
		}
		wantInt, err := strconv.ParseInt(string(spelling), 10, 64)
		gotInt, ok := Int(spelling)
		require.True(t, ok == (err == nil) && (!ok || gotInt == wantInt), "%s", spelling)
		wantFloat, err := strconv.ParseFloat(string(spelling), 64)
		gotFloat, ok := Float(spelling)
		require.True(t, gotFloat == wantFloat && (ok || err != nil), "%s", spelling)
	}
}

func TestTimestampsAroundAChangeOfOffset(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Paris")
	require.NoError(t, err)
	for spelling, want := range map[string]string{
		"2024-03-31 01:59":                 "2024-03-31T00:59:00Z",
		"2024-03-31 02:30":                 "2024-03-31T01:30:00Z",
		"2024-03-31 03:00":                 "2024-03-31T01:00:00Z",
		"2024-10-27 02:30:00":              "2024-10-27T00:30:00Z",
		"2024-10-27 03:00:00":              "2024-10-27T02:00:00Z",
		"2024-10-27T03:00:00.123456789-05": "2024-10-27T08:00:00.123456Z",
	} {
		micros, ok := Timestamp([]byte(spelling), zone)
		assert.True(t, ok, spelling)
		assert.Equal(t, want, time.UnixMicro(micros).UTC().Format(time.RFC3339Nano))
	}
}
