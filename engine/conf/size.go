package conf

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const unitLetters = "kmgtp"

// ParseSize reads a size as Spark does: a whole number, perhaps negative, with an optional binary unit in either case,
// as in 64MB, 64m or 67108864b.
func ParseSize(text string) (int64, error) {
	number, shift := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "b"), 0
	if number != "" {
		if unit := strings.IndexByte(unitLetters, number[len(number)-1]); unit >= 0 {
			number, shift = number[:len(number)-1], 10*(unit+1)
		}
	}
	n, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	if err != nil || n > math.MaxInt64>>shift || n < math.MinInt64>>shift {
		return 0, fmt.Errorf("%q is not a size; use a whole number of bytes or a unit, as in 64MB", text)
	}
	return n << shift, nil
}

// SizeSetting writes bytes exactly, in the form that ParseSize and Spark read.
func SizeSetting(bytes int64) string {
	unit := ""
	for i := 0; bytes != 0 && bytes%1024 == 0 && i < len(unitLetters); i++ {
		bytes, unit = bytes/1024, strings.ToUpper(unitLetters[i:i+1])+"B"
	}
	return strconv.FormatInt(bytes, 10) + unit
}

// FormatSize writes bytes for people, as Spark's plans do: 212.0 MiB, 1536.0 B.
func FormatSize(bytes float64) string {
	if bytes >= 1<<71 {
		return strings.Replace(fmt.Sprintf("%.2E B", bytes), "E+0", "E+", 1)
	}
	units := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for bytes >= 2048 && len(units) > 1 {
		bytes, units = bytes/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %s", bytes, units[0])
}
