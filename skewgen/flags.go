package skewgen

import "github.com/spf13/pflag"

// Flags sets the table's fields to their defaults, and returns the named options that change them.
// The gen command and golden files both spell a table this way.
func (t *Table) Flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("skewgen", pflag.ContinueOnError)
	flags.Int64Var(&t.Rows, "rows", 1_000_000, "number of rows")
	flags.Int64Var(&t.Keys, "keys", 0, "number of key values (default: as many as rows)")
	flags.StringVar(&t.KeyName, "key", "key", "name of the key column")
	flags.BoolVar(&t.StringKeys, "string-keys", false, "make the keys strings instead of bigints")
	flags.Float64Var(&t.Zipf, "zipf", 0, "Zipf exponent of the keys; 0 is uniform")
	flags.Float64Var(&t.HotShare, "hot-share", 0, "share of the rows, from 0 to 1, that have a hot key")
	flags.Int64Var(&t.HotKeys, "hot-keys", 0, "number of hot keys (default 1)")
	flags.BoolVar(&t.Gathered, "gathered", false, "put every hot row in the first file, instead of spreading them")
	flags.Float64Var(&t.NullShare, "null-share", 0, "share of the rows, from 0 to 1, whose key is NULL")
	flags.IntVar(&t.Width, "width", 0, "add a payload column of this many random letters")
	flags.IntVar(&t.Files, "files", 1, "number of Parquet files")
	flags.Uint64Var(&t.Seed, "seed", 0, "random seed")
	return flags
}
