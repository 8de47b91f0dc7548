package plan

// Fingerprint is equal for plans that do the same work in the same way, whatever their columns are called.
type Fingerprint [16]byte
