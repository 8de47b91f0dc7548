package parquet

import (
	"bytes"
	"errors"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// parseSparkNotes returns the footer's key-value pairs that describe Spark as the writer, without their prefix.
func parseSparkNotes(t *thrift) map[string]string {
	notes := map[string]string{}
	for range t.elements() {
		var key, value []byte
		for id := range t.fields() {
			switch id {
			case 1:
				key = t.bytes()
			case 2:
				value = t.bytes()
			}
		}
		if name, ok := bytes.CutPrefix(key, []byte("org.apache.spark.")); ok && !bytes.HasPrefix(name, []byte("sql.")) {
			notes[string(name)] = string(value)
		}
	}
	return notes
}

// usesJulianCalendar is true of old Sparks' files, and of those written in a LEGACY rebase mode.
func usesJulianCalendar(c *Column, notes map[string]string) bool {
	version, bySpark := notes["version"]
	if !bySpark || c.Unsupported != "" {
		return false
	}
	mark, modernFrom := "legacyDateTime", "3.0.0"
	if c.physical == storedInt96 {
		mark, modernFrom = "legacyINT96", "3.1.0"
	}
	_, marked := notes[mark]
	kind := c.valueType().Kind
	return (kind == types.Date || kind == types.Timestamp) && (marked || version < modernFrom)
}

// fromJulian gives each old date the day with the same year, month and day in the Gregorian calendar.
// An old timestamp also depends on the offsets that the writer's Java gave its zone, so it is refused.
func fromJulian(v *vector.Vector) error {
	const (
		firstGregorianDay  = -141427 // 1582-10-15
		startOf1900        = -2208988800_000_000
		julianMarchOfYear0 = -719470
		daysIn4Years       = 1461
	)
	if v.Type.Kind == types.Timestamp {
		if len(v.Slots) > 0 && slices.Min(v.Slots) < startOf1900 {
			return errors.New("it has a timestamp before 1900 in Spark 2's calendar; have Spark write it again with the rebase modes CORRECTED")
		}
		return nil
	}
	for i, day := range v.Slots {
		if day >= firstGregorianDay {
			continue
		}
		// Counted from 1 March, the months are the same in both calendars. The shift keeps the division positive.
		const cycles = 2_000_000
		day += cycles*daysIn4Years - julianMarchOfYear0
		year := (4*day + 3) / daysIn4Years
		v.Slots[i] = calendar.Date(year-4*cycles, 3, 1+day-year*daysIn4Years/4)
	}
	return nil
}
