package engine

// MemoryUsed returns what the session's operators and caches hold.
func (s *Session) MemoryUsed() int64 { return s.memory.Used() }
