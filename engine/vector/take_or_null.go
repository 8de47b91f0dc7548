package vector

// TakeOrNull is Take, with a NULL for each negative row number. It works in scratch, and returns that for the next call.
func (b *Buffer) TakeOrNull(src *Vector, rows, scratch []int32) []int32 {
	if src.Len() == 0 {
		v := b.Reset(src.Type, len(rows))
		v.Elems = src.Elems
		clear(v.Slots)
		Fill(b.AddNulls(), true)
		return scratch
	}
	scratch = Resize(scratch, len(rows))
	var signs int32
	for i, row := range rows {
		scratch[i], signs = max(row, 0), signs|row
	}
	b.Take(src, scratch)
	if signs < 0 {
		nulls := b.AddNulls()
		for i, row := range rows {
			missing := row < 0
			nulls[i] = nulls[i] || missing
		}
	}
	return scratch
}
