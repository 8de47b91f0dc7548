package results

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// FormatDuration prints a time to about three digits, as in "12.3 ms".
func FormatDuration(d time.Duration) string {
	value, unit := d.Seconds(), "s"
	if d < time.Second {
		value, unit = 1000*value, "ms"
	}
	decimals := 0
	for limit := 100.0; value < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return fmt.Sprintf("%.*f %s", decimals, value, unit)
}

// FormatBytes prints a size to about three digits, as in "12.3 MiB".
func FormatBytes(size int64) string { return humanize.IBytesN(uint64(max(size, 0)), 3) }

// ShortName is the function's name without its type arguments and the folders of its package, as in "exec.(*table).probe".
func (f HotFunction) ShortName() string {
	name := f.Name
	if first, last := strings.Index(name, "["), strings.LastIndex(name, "]"); first >= 0 && last > first {
		name = name[:first] + "[…]" + name[last+1:]
	}
	return name[strings.LastIndex(name, "/")+1:]
}
