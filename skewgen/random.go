package skewgen

import "math"

// Random is the random sequence of one row (SplitMix64). Since it depends on nothing but the seed
// and the row's number, rows can be generated in any order and on any number of threads.
type Random struct{ state uint64 }

// RandomFor returns the sequence of a row.
func RandomFor(seed uint64, row int64) Random {
	scrambledSeed := Random{seed}
	scrambledRow := Random{scrambledSeed.next() + uint64(row)}
	return Random{scrambledRow.next()}
}

func (r *Random) next() uint64 {
	r.state += 0x9e3779b97f4a7c15
	x := r.state
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// fraction returns a number in [0, 1).
func (r *Random) fraction() float64 { return float64(r.next()>>11) / (1 << 53) }

// below returns a number in [0, n).
func (r *Random) below(n int64) int64 { return int64(r.next() % uint64(n)) }

// Zipf draws ranks from 0 to n-1, rank k in proportion to 1/(k+1)^z.
//
// It uses Hörmann and Derflinger's rejection-inversion, which needs no table. The standard library's
// Zipf takes only z > 1 and cannot draw for one row at a time.
type Zipf struct {
	n, z      float64
	low, high float64
}

// NewZipf returns the distribution over n ranks with exponent z >= 0.
func NewZipf(n int64, z float64) Zipf {
	d := Zipf{n: float64(n), z: z}
	d.low, d.high = d.area(1.5)-1, d.area(d.n+0.5)
	return d
}

// Rank draws a rank.
func (d Zipf) Rank(r *Random) int64 {
	for {
		// The conversion stops arm64 from fusing the multiply and add, which would round differently.
		u := d.low + float64(r.fraction()*(d.high-d.low))
		x := d.areaInverse(u)
		k := min(max(math.Round(x), 1), d.n)
		// The rejected sliver is at the low end of each rank's interval.
		if x >= k || u >= d.area(k+0.5)-math.Pow(k, -d.z) {
			return int64(k) - 1
		}
	}
}

// area is the integral of t^-z from 1 to x.
func (d Zipf) area(x float64) float64 {
	if d.z == 1 {
		return math.Log(x)
	}
	return math.Expm1((1-d.z)*math.Log(x)) / (1 - d.z)
}

func (d Zipf) areaInverse(area float64) float64 {
	if d.z == 1 {
		return math.Exp(area)
	}
	return math.Exp(math.Log1p(max(area*(1-d.z), -1)) / (1 - d.z))
}
