package decimal

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShortDivisionAgreesWithWideDivision(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() Int {
		return From64([]int64{int64(random.Uint64()) >> random.IntN(64), math.MinInt64, math.MaxInt64, 5, -10}[max(0, random.IntN(20)-15)])
	}
	for range 20_000 {
		a, b, places := number(), number(), random.IntN(wordDigits+1)
		if b == (Int{}) {
			continue
		}
		scaled, _ := magnitude(a).timesPow10(places)
		want, wantFits := scaled.divideRounding(magnitude(b), a.Hi^b.Hi < 0, HalfUp)
		got, fits := Quotient(a, b, places, HalfUp)
		require.True(t, want == got && wantFits == fits, "%v / %v with %d places", a, b, places)

		long := Product64(int64(a.Lo), int64(b.Lo))
		want, wantFits = magnitude(long).shift(-places, long.Hi < 0, HalfUp)
		got, fits = Shift(long, -places, HalfUp)
		require.True(t, want == got && wantFits == fits, "%v less %d places", long, places)
	}
}
