package simd

import "runtime"

// PrefetchHomes starts to load table[hash>>shift] for each hash.
func PrefetchHomes(table, hashes []uint64, shift uint8) {
	var all uint64
	for _, hash := range hashes {
		all |= table[hash>>(shift&63)]
	}
	runtime.KeepAlive(all)
}
