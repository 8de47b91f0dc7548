package aggregate

import (
	"math"
	"slices"
	"strconv"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// The states in this file update means and sums of powers of distances one row at a time, by Welford's and Pébay's formulas.
// The order of operations is Spark's, so the last digit is too. Each float64() keeps the compiler from fusing a product into a sum.

// figures is some doubles for each group, a column of each.
type figures struct {
	account *memory.Account
	merging bool
	columns [][]float64
}

func (f *figures) resize(groups int) {
	for c, column := range f.columns {
		f.columns[c] = resized(f.account, column, groups, 0)
	}
}

// moments holds n, the mean, m2, and perhaps m3 and m4.
type moments struct{ figures }

func (s *moments) add(args []*vector.Vector, groups []int32) error {
	if s.merging {
		for i, g := range groups {
			s.merge(g, args, i)
		}
		return nil
	}
	n, mean, m2 := s.columns[0], s.columns[1], s.columns[2]
	for i, x := range args[0].Floats() {
		g := groups[i]
		n[g]++
		d := x - mean[g]
		dn := d / n[g]
		mean[g] += dn
		m2[g] += float64(d * (d - dn))
		if len(s.columns) == 3 {
			continue
		}
		m3, d2, dn2 := s.columns[3], float64(d*d), float64(dn*dn)
		m3[g] = m3[g] - float64(3*dn*m2[g]) + float64(d*(d2-dn2))
		if len(s.columns) == 5 {
			m4 := s.columns[4]
			m4[g] = m4[g] - float64(4*dn*m3[g]) - float64(6*dn2*m2[g]) + float64(d*(float64(d*d2)-float64(dn*dn2)))
		}
	}
	return nil
}

// pair returns a group's figures and those of a row of buffers.
func (f *figures) pair(g int32, buffers []*vector.Vector, row int) (a, b [6]float64) {
	for c, column := range f.columns {
		a[c], b[c] = column[g], buffers[c].Floats()[row]
	}
	return a, b
}

func (f *figures) store(g int32, values [6]float64) {
	for c, column := range f.columns {
		column[g] = values[c]
	}
}

func perRow(total, n float64) float64 {
	if n == 0 {
		return 0
	}
	return total / n
}

func (s *moments) merge(g int32, buffers []*vector.Vector, row int) {
	a, b := s.pair(g, buffers, row)
	n1, n2, d := a[0], b[0], b[1]-a[1]
	dn := perRow(d, n1+n2)
	s.store(g, [6]float64{
		n1 + n2,
		a[1] + float64(dn*n2),
		a[2] + b[2] + float64(d*dn*n1*n2),
		a[3] + b[3] + float64(dn*dn*d*n1*n2*(n1-n2)) + float64(3*dn*(float64(n1*b[2])-float64(n2*a[2]))),
		a[4] + b[4] + float64(dn*dn*dn*d*n1*n2*(n1*n1-n1*n2+n2*n2)) +
			float64(6*dn*dn*(float64(n1*n1*b[2])+float64(n2*n2*a[2]))) + float64(4*dn*(float64(n1*b[3])-float64(n2*a[3]))),
	})
}

// coMoments holds n, the means of two arguments, the sum of the products of their distances, and perhaps the m2 of each.
type coMoments struct{ figures }

func (s *coMoments) add(args []*vector.Vector, groups []int32) error {
	if s.merging {
		for i, g := range groups {
			s.merge(g, args, i)
		}
		return nil
	}
	n, xMean, yMean, products, ys := s.columns[0], s.columns[1], s.columns[2], s.columns[3], args[1].Floats()
	for i, x := range args[0].Floats() {
		g, y := groups[i], ys[i]
		n[g]++
		dx, dy := x-xMean[g], y-yMean[g]
		xMean[g] += dx / n[g]
		yMean[g] += dy / n[g]
		products[g] += float64(dx * (y - yMean[g]))
		if len(s.columns) == 6 {
			s.columns[4][g] += float64(dx * (x - xMean[g]))
			s.columns[5][g] += float64(dy * (y - yMean[g]))
		}
	}
	return nil
}

func (s *coMoments) merge(g int32, buffers []*vector.Vector, row int) {
	a, b := s.pair(g, buffers, row)
	n1, n2, dx, dy := a[0], b[0], b[1]-a[1], b[2]-a[2]
	dxn, dyn := perRow(dx, n1+n2), perRow(dy, n1+n2)
	s.store(g, [6]float64{
		n1 + n2,
		a[1] + float64(dxn*n2),
		a[2] + float64(dyn*n2),
		a[3] + b[3] + float64(dx*dyn*n1*n2),
		a[4] + b[4] + float64(dx*dxn*n1*n2),
		a[5] + b[5] + float64(dy*dyn*n1*n2),
	})
}

// formula is a statistical function: the arguments of its coMoments and of its moments, and its result from their figures in that order.
type formula struct {
	pair, single []int
	result       func(f *[7]float64) (value float64, defined bool)
}

var statistics = map[string]formula{
	"var_pop":     {nil, []int{0}, func(f *[7]float64) (float64, bool) { return f[2] / f[0], true }},
	"var_samp":    {nil, []int{0}, func(f *[7]float64) (float64, bool) { return f[2] / (f[0] - 1), f[0] > 1 }},
	"stddev_pop":  {nil, []int{0}, func(f *[7]float64) (float64, bool) { return math.Sqrt(f[2] / f[0]), true }},
	"stddev_samp": {nil, []int{0}, func(f *[7]float64) (float64, bool) { return math.Sqrt(f[2] / (f[0] - 1)), f[0] > 1 }},
	"skewness": {nil, []int{0}, func(f *[7]float64) (float64, bool) {
		return math.Sqrt(f[0]) * f[3] / math.Sqrt(f[2]*f[2]*f[2]), f[2] != 0
	}},
	"kurtosis":   {nil, []int{0}, func(f *[7]float64) (float64, bool) { return f[0]*f[4]/(f[2]*f[2]) - 3, f[2] != 0 }},
	"regr_syy":   {nil, []int{0}, func(f *[7]float64) (float64, bool) { return f[2], true }},
	"regr_sxx":   {nil, []int{1}, func(f *[7]float64) (float64, bool) { return f[2], true }},
	"covar_pop":  {[]int{0, 1}, nil, func(f *[7]float64) (float64, bool) { return f[3] / f[0], true }},
	"covar_samp": {[]int{0, 1}, nil, func(f *[7]float64) (float64, bool) { return f[3] / (f[0] - 1), f[0] > 1 }},
	"regr_sxy":   {[]int{0, 1}, nil, func(f *[7]float64) (float64, bool) { return f[3], true }},
	"corr":       {[]int{0, 1}, nil, func(f *[7]float64) (float64, bool) { return correlation(f), f[4]*f[5] != 0 }},
	"regr_r2": {[]int{0, 1}, nil, func(f *[7]float64) (float64, bool) {
		if f[4] == 0 {
			return 1, f[5] != 0
		}
		return correlation(f) * correlation(f), f[5] != 0
	}},
	"regr_slope": {[]int{1, 0}, []int{1}, func(f *[7]float64) (float64, bool) { return f[3] / f[6], f[6] != 0 }},
	"regr_intercept": {[]int{1, 0}, []int{1}, func(f *[7]float64) (float64, bool) {
		return f[2] - float64(f[3]/f[6]*f[1]), f[6] != 0
	}},
}

func correlation(f *[7]float64) float64 { return f[3] / math.Sqrt(f[4]*f[5]) }

// attachFigures adds a formula's states and returns them in the order of the buffers.
func (b *builder) attachFigures(f formula) (all []*figures) {
	g := b.gate(notNull, b.args...)
	total, used := len(expr.BufferFields(b.call)), 0
	part := func(positions []int, width int) (figures, []*expr.Expr) {
		var args []*expr.Expr
		for _, at := range positions {
			args = append(args, b.args[at])
		}
		if b.merging {
			args = b.args[used : used+width]
		}
		used += width
		return figures{b.set.account, b.merging, make([][]float64, width)}, args
	}
	if f.pair != nil {
		width := total - 3*len(f.single)
		state, args := part(f.pair, width)
		all = append(all, &attach(b, g, "co-moments "+strconv.Itoa(width), &coMoments{state}, args...).figures)
	}
	if width := total - used; width > 0 {
		state, args := part(f.single, width)
		all = append(all, &attach(b, g, "moments "+strconv.Itoa(width), &moments{state}, args...).figures)
	}
	return all
}

func (b *builder) statistic(f formula) function {
	states := b.attachFigures(f)
	var out vector.Buffer
	return fromBuffers(
		func(from, to int) (buffers []*vector.Vector, _ error) {
			for _, s := range states {
				for _, column := range s.columns {
					buffers = append(buffers, doubles(column[from:to]))
				}
			}
			return buffers, nil
		},
		func(buffers []*vector.Vector) (*vector.Vector, error) {
			values, nulls := out.Reset(doubleType, buffers[0].Len()).Floats(), out.AddNulls()
			var group [7]float64
			for i := range values {
				for c, buffer := range buffers {
					group[c] = buffer.Floats()[i]
				}
				value, defined := f.result(&group)
				if !defined && group[0] > 1 && b.call.Name == "corr" && b.call.Mode == expr.ANSI {
					return nil, types.Errorf("DIVIDE_BY_ZERO", "corr divides by zero, since an argument has the same value in every row")
				}
				values[i], nulls[i] = value, !defined || group[0] == 0
			}
			if !slices.Contains(nulls, true) {
				out.Nulls = nil
			}
			return &out.Vector, nil
		})
}
